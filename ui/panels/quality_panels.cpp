#include "ui/panels/quality_panels.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QFormLayout>
#include <QGuiApplication>
#include <QLabel>
#include <QPushButton>
#include <utility>

#include <QPointer>
#include "core/base/mapped.h"
#include "core/quality/findings.h"
#include "core/quality/verdict.h"
#include "core/recipe/options/parameters.h"
#include "ui/panels/bindings.h"
#include "ui/widgets/actions.h"
#include "ui/widgets/plot.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/thumbnail.h"

namespace limpid::ui {
namespace {

constexpr int kFigureHeight = 170;

Chart chartOf(const Graph& graph) {
  const std::array palette{colours().accent, colours().muted, colours().warning};
  Chart chart{toQt(graph.xLabel), toQt(graph.caption), {}, graph.marker};
  for (const Graph::Series& series : graph.series) {
    Curve curve{toQt(series.name), palette[chart.curves.size() % palette.size()]};
    for (const Graph::Point point : series.points) {
      curve.points << QPointF(point.x, point.y);
    }
    chart.curves.push_back(curve);
  }
  return chart;
}

QWidget* inset(std::initializer_list<QWidget*> widgets) {
  return stacked(widgets, {10, 6, 10, 6});
}

QWidget* pictureOf(const Views& views, const QString& title) {
  const Figure& figure = views.top;
  constexpr int kSide = 124;
  const QImage image = toQImage(figure.image);
  auto* picture = new QLabel;
  const QSizeF size = QSizeF(figure.aspect, 1).scaled(kSide, kSide, Qt::KeepAspectRatio);
  QPixmap pixmap = QPixmap::fromImage(image.scaled((size * picture->devicePixelRatio()).toSize()));
  pixmap.setDevicePixelRatio(picture->devicePixelRatio());
  picture->setPixmap(pixmap);
  picture->setToolTip(toQt(figure.caption));
  return inset({picture, plainLabel(title, "muted")});
}

QWidget* factTable(const std::vector<Fact>& facts) {
  auto* table = new QWidget;
  auto* form = new QFormLayout(table);
  form->setContentsMargins({});
  form->setVerticalSpacing(2);
  for (const Fact& fact : facts) {
    QLabel* value = wrappingLabel(toQt(fact.value));
    value->setToolTip(toQt(fact.meaning));
    form->addRow(plainLabel(toQt(fact.name), "muted"), value);
  }
  return table;
}

void addChannel(QLayout& page, const Report& report, const ChannelReport& channel) {
  if (!channel.name.empty()) {
    page.addWidget(plainLabel(toQt(channel.name), "heading"));
  }
  page.addWidget(factTable(factsOf(report, channel)));
  page.addWidget(row({pictureOf(channel.before, QObject::tr("Before")),
                      pictureOf(channel.after, QObject::tr("After")),
                      pictureOf(channel.residuals, QObject::tr("Residuals")), nullptr}));
  for (const Graph& graph : graphsOf(report, channel)) {
    auto* plot = new Plot;
    plot->setFixedHeight(kFigureHeight);
    plot->setChart(chartOf(graph));
    page.addWidget(plot);
  }
}

QWidget* pageOf(const Report& report) {
  auto* warnings = new NoteList;
  QWidget* page = inset({warnings});
  const Verdict verdict = verdictOf(report);
  warnings->setNotes(mapped(verdict.reasons, [](const std::string& reason) {
    return Note{Note::Topic::Quality, reason, true};
  }));
  for (const ChannelReport& channel : report.channels) {
    addChannel(*page->layout(), report, channel);
  }
  QLabel* methods = wrappingLabel(toQt(methodsOf(report)));
  QPushButton* copy = linkButton(QObject::tr("Copy"), "copy-methods",
                                 QObject::tr("Copies this paragraph, to paste into a paper."));
  QObject::connect(copy, &QPushButton::clicked, copy,
                   [methods] { QGuiApplication::clipboard()->setText(methods->text()); });
  page->layout()->addWidget(row({plainLabel(QObject::tr("Methods"), "heading"), copy, nullptr}));
  page->layout()->addWidget(methods);
  std::vector<Note> lesser = verdict.remarks;
  std::erase_if(lesser, [](const Note& note) { return !note.warning; });
  auto* rest = new NoteList;
  page->layout()->addWidget(rest);
  rest->setNotes(lesser);
  return page;
}

/// Says when it can be seen.
class HeldOutPlot : public Plot {
 public:
  explicit HeldOutPlot(AutoModel& model) : model_(&model) {}

 protected:
  void showEvent(QShowEvent*) override { tell(true); }
  void hideEvent(QHideEvent*) override { tell(false); }

 private:
  void tell(bool shown) {
    if (model_) {
      model_->setPlotShown(shown);
    }
  }

  QPointer<AutoModel> model_;
};

QString reportState(const Session& session) {
  const ReportModel& quality = session.quality;
  if (quality.busy()) {
    return QObject::tr("Checking the result…");
  }
  if (quality.reportIsOf(session.result.frames().source())) {
    return session.resultIsCurrent()
               ? toQt(verdictOf(*quality.report()).heading())
               : QObject::tr("This is about the last result, not the present parameters.");
  }
  return session.result.exists()
             ? QObject::tr("Check this result's PSF, iterations, light and resolution.")
             : QObject::tr("Deconvolve first; the report then checks the result.");
}

}  // namespace

QWidget* autoPanel(Session& session) {
  auto* plot = new HeldOutPlot(session.automatic);
  plot->setObjectName("auto-curves");
  QWidget* panel = row({plot});
  panel->setObjectName("auto-panel");
  observe(session, panel, [&session, plot] {
    const std::vector<Course> courses =
        session.automatic.coursesOf(session.position.frame().channel);
    plot->setChart(courses.empty()
                       ? Chart{.note = QObject::tr("How well the settings predict pixels that "
                                                   "the\nsolver was not given appears here.")}
                       : chartOf(heldOutGraph(courses, session.channels.chosen().iterations)));
  });
  return panel;
}

QWidget* reportPanel(const Session& session, const Actions& actions) {
  QLabel* state = wrappingLabel();
  state->setObjectName("report-state");
  state->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  QWidget* holder = row({});
  QWidget* panel = column(
      {inset({row({state, actions.button("report"), actions.button("save-report")})}), holder});
  panel->setObjectName("report-panel");
  observe(session, panel, [=, &session, shown = std::make_shared<std::shared_ptr<const Report>>()] {
    state->setText(reportState(session));
    const ReportModel& quality = session.quality;
    const auto report =
        quality.reportIsOf(session.result.frames().source()) ? quality.report() : nullptr;
    if (std::exchange(*shown, report) != report) {
      delete holder->findChild<QWidget*>(Qt::FindDirectChildrenOnly);
      if (report) {
        holder->layout()->addWidget(pageOf(*report));
      }
    }
  });
  return panel;
}

}  // namespace limpid::ui
