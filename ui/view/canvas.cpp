#include "ui/view/canvas.h"

#include <QVTKOpenGLNativeWidget.h>
#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkColorTransferFunction.h>
#include <vtkDataArray.h>
#include <vtkFixedPointVolumeRayCastMapper.h>
#include <vtkGenericOpenGLRenderWindow.h>
#include <vtkImageData.h>
#include <vtkImageProperty.h>
#include <vtkImageSlice.h>
#include <vtkImageSliceMapper.h>
#include <vtkOutlineSource.h>
#include <vtkPiecewiseFunction.h>
#include <vtkPointData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkVolume.h>
#include <vtkVolumeProperty.h>

#include <vtkSmartPointer.h>
#include <QSurfaceFormat>
#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/parallel.h"

namespace limpid::ui {

/// A widget with one renderer, whose camera has x rightwards and y downwards.
struct Stage {
  explicit Stage(QWidget* parent) : widget(new QVTKOpenGLNativeWidget(window, parent)) {
    widget->setFocusPolicy(Qt::NoFocus);
    widget->setAttribute(Qt::WA_TransparentForMouseEvents);
    window->SetMultiSamples(0);
    window->AddRenderer(renderer);
    renderer->SetBackground(kPaneColour.redF(), kPaneColour.greenF(), kPaneColour.blueF());
  }

  vtkCamera& aim(Vector3 focus, double distance, double halfHeight) const {
    vtkCamera& camera = *renderer->GetActiveCamera();
    camera.ParallelProjectionOn();
    camera.SetFocalPoint(focus.x, focus.y, focus.z);
    camera.SetPosition(focus.x, focus.y, focus.z - distance);
    camera.SetViewUp(0, -1, 0);
    camera.SetParallelScale(halfHeight);
    camera.SetClippingRange(distance / 10, distance * 2);
    return camera;
  }

  vtkNew<vtkGenericOpenGLRenderWindow> window;
  vtkNew<vtkRenderer> renderer;
  vtkNew<vtkImageData> data;
  QVTKOpenGLNativeWidget* widget;
};

namespace {

void setColours(vtkVolumeProperty& property, int component, const Tone& tone) {
  constexpr int kStep = 5;
  vtkNew<vtkColorTransferFunction> colours;
  for (int level = 0; level <= 255; level += kStep) {
    const Rgb colour = colourAt(tone.map, std::pow(level / 255.0, tone.gamma));
    colours->AddRGBPoint(level, colour[0] / 255.0, colour[1] / 255.0, colour[2] / 255.0);
  }
  vtkNew<vtkPiecewiseFunction> opaque;
  opaque->AddSegment(0, 1, 255, 1);
  property.SetColor(component, colours);
  property.SetScalarOpacity(component, opaque);
}

/// Writes every `channels`th byte. A volume that is one voxel thick is repeated to fill `extent`.
void quantise(const Layer& layer, Index3 extent, int channels, std::uint8_t* to) {
  const Volume& overview = *layer.picture.front().overview;
  const Index3 stored = overview.extent();
  const std::span<const float> from = overview.voxels();
  const Quantiser level(layer.tone.limits, 256);
  for (std::int64_t z = 0; z < extent.z; ++z) {
    for (std::int64_t y = 0; y < extent.y; ++y) {
      const float* row = &from[linearIndex({0, y % stored.y, z % stored.z}, stored)];
      for (std::int64_t x = 0; x < extent.x; ++x, to += channels) {
        *to = level(row[std::min(x, stored.x - 1)]);
      }
    }
  }
}

}  // namespace

void requestOpenGl() {
  QSurfaceFormat::setDefaultFormat(QVTKOpenGLNativeWidget::defaultFormat());
}

struct SliceCanvas::VtkObjects : Stage {
  using Stage::Stage;
  vtkNew<vtkImageSlice> slice;
};

SliceCanvas::SliceCanvas(QWidget* parent) : pipeline_(std::make_unique<VtkObjects>(parent)) {
  vtkNew<vtkImageSliceMapper> mapper;
  mapper->SetInputData(pipeline_->data);
  mapper->BorderOn();
  pipeline_->slice->SetMapper(mapper);
  pipeline_->slice->GetProperty()->SetInterpolationTypeToNearest();
  pipeline_->slice->VisibilityOff();
  pipeline_->renderer->AddViewProp(pipeline_->slice);
}

SliceCanvas::~SliceCanvas() = default;

QWidget* SliceCanvas::widget() const {
  return pipeline_->widget;
}

void SliceCanvas::draw(const RgbImage& image, const QRectF& target) {
  pipeline_->slice->SetVisibility(!image.pixels.empty());
  if (!image.pixels.empty()) {
    const QSizeF pixel(target.width() / image.width, target.height() / image.height);
    vtkImageData& data = *pipeline_->data;
    data.SetDimensions(image.width, image.height, 1);
    data.SetSpacing(pixel.width(), pixel.height(), 1);
    data.SetOrigin(target.left() + pixel.width() / 2, target.top() + pixel.height() / 2, 0);
    data.AllocateScalars(VTK_UNSIGNED_CHAR, 3);
    std::memcpy(data.GetScalarPointer(), image.pixels.data(), image.pixels.size() * sizeof(Rgb));
    data.Modified();
  }
  const QSizeF half = QSizeF(widget()->size()) / 2;
  pipeline_->aim({half.width(), half.height(), 0}, 100, half.height());
  pipeline_->window->Render();
}

struct ProjectionCanvas::VtkObjects : Stage {
  using Stage::Stage;

  /// A mapper's tables keep the size that they were made with, and a larger stack overruns them.
  void allocate(Index3 newExtent, int newChannels) {
    if (newExtent == extent && newChannels == channels) {
      return;
    }
    extent = newExtent;
    channels = newChannels;
    data->SetDimensions(extent.x, extent.y, extent.z);
    data->AllocateScalars(VTK_UNSIGNED_CHAR, channels);
    volume->ReleaseGraphicsResources(window);
    mapper = vtkSmartPointer<vtkFixedPointVolumeRayCastMapper>::New();
    mapper->SetInputData(data);
    mapper->SetBlendModeToMaximumIntensity();
    mapper->SetNumberOfThreads(threadCount());
    mapper->AutoAdjustSampleDistancesOff();
    mapper->IntermixIntersectingGeometryOff();
    volume->SetMapper(mapper);
  }

  Index3 extent;
  int channels = 0;
  vtkSmartPointer<vtkFixedPointVolumeRayCastMapper> mapper;
  vtkNew<vtkVolume> volume;
  vtkNew<vtkOutlineSource> outline;
  vtkNew<vtkActor> edges;
  Vector3 size{1, 1, 1};
};

// Rays are cast on the CPU, which is quick for an overview and does not depend on what OpenGL the
// machine has: a facility's workstation is often used through a remote desktop.
ProjectionCanvas::ProjectionCanvas(QWidget* parent)
    : pipeline_(std::make_unique<VtkObjects>(parent)) {
  VtkObjects& p = *pipeline_;
  p.allocate({2, 2, 2}, 1);
  p.volume->GetProperty()->SetInterpolationTypeToNearest();
  vtkNew<vtkPolyDataMapper> lines;
  lines->SetInputConnection(p.outline->GetOutputPort());
  p.edges->SetMapper(lines);
  p.edges->GetProperty()->SetColor(0.36, 0.41, 0.48);
  p.edges->GetProperty()->LightingOff();
  p.renderer->AddViewProp(p.volume);
  p.renderer->AddViewProp(p.edges);
  setLayers({}, {});
}

ProjectionCanvas::~ProjectionCanvas() = default;

QWidget* ProjectionCanvas::widget() const {
  return pipeline_->widget;
}

void ProjectionCanvas::setLayers(const std::vector<Layer>& layers, Vector3 voxelSize) {
  VtkObjects& p = *pipeline_;
  p.volume->SetVisibility(!layers.empty());
  p.edges->SetVisibility(!layers.empty());
  if (layers.empty()) {
    return;
  }
  const Patch& patch = layers.front().picture.front();
  Index3 extent;
  Vector3 spacing;
  for (const int axis : kAxes) {
    extent[axis] = std::max<std::int64_t>(patch.overview->extent()[axis], 2);
    p.size[axis] = patch.box().extent[axis] * voxelSize[axis] / voxelSize.x;
    spacing[axis] = p.size[axis] / (extent[axis] - 1);
  }
  const int channels = static_cast<int>(layers.size());
  p.allocate(extent, channels);
  p.data->SetSpacing(spacing.x, spacing.y, spacing.z);

  for (int i = 0; i < channels; ++i) {
    quantise(layers[i], extent, channels,
             static_cast<std::uint8_t*>(p.data->GetScalarPointer()) + i);
    setColours(*p.volume->GetProperty(), i, layers[i].tone);
  }
  // The mapper's colours span the array's range, which is remembered until the array is marked.
  p.data->GetPointData()->GetScalars()->Modified();
  p.data->Modified();
  p.outline->SetBounds(0, p.size.x, 0, p.size.y, 0, p.size.z);
  const double longest = std::max({p.size.x, p.size.y, p.size.z});
  p.mapper->SetSampleDistance(std::max(std::min({spacing.x, spacing.y, spacing.z}), longest / 256));
}

void ProjectionCanvas::draw(const View& view) {
  constexpr double kMostRaysAcross = 360;
  VtkObjects& p = *pipeline_;
  const QSizeF pane = widget()->size().expandedTo({1, 1});
  const double shortSide = std::min(pane.width(), pane.height());
  const double radius = std::hypot(p.size.x, p.size.y, p.size.z) / 2;
  vtkCamera& camera = p.aim({p.size.x / 2, p.size.y / 2, p.size.z / 2}, 4 * radius,
                            radius / view.zoom * pane.height() / shortSide);
  camera.Azimuth(view.turn);
  camera.Elevation(view.tilt);
  camera.OrthogonalizeViewUp();
  p.mapper->SetImageSampleDistance(
      std::max(1.0, shortSide * widget()->devicePixelRatio() / kMostRaysAcross));
  p.window->Render();
}

}  // namespace limpid::ui
