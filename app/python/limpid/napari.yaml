name: limpid
display_name: Limpid
contributions:
  commands:
    - id: limpid.read
      title: Open with Limpid
      python_name: limpid._napari.reader:reader_for
    - id: limpid.deconvolve
      title: Deconvolve
      python_name: limpid._napari.panel:DeconvolvePanel
  readers:
    - command: limpid.read
      accepts_directories: true
      filename_patterns:
        ["*.tif", "*.tiff", "*.btf", "*.tf2", "*.tf8", "*.stk", "*.lsm", "*.czi", "*.nd2", "*.lif",
         "*.ims", "*.ics", "*.ids", "*.mrc", "*.dv", "*.r3d", "*.zarr"]
  widgets:
    - command: limpid.deconvolve
      display_name: Deconvolve
