"""The napari plug-in. Only napari imports it."""
