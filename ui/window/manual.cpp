#include "ui/window/manual.h"

#include <QAbstractTextDocumentLayout>
#include <QDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>
#include <QVBoxLayout>

#include "ui/widgets/section.h"
#include "ui/widgets/theme.h"

namespace limpid::ui {
namespace {

constexpr int kPictureWidth = 760;

QUrl addressOf(const QString& page) {
  return {"qrc:/docs/" + page};
}

/// As links to a heading spell it.
QString anchorOf(const QString& heading) {
  static const QRegularExpression kDropped("[^\\w -]");
  return heading.toLower().remove(kDropped).replace(' ', '-');
}

bool isCode(const QTextBlock& block) {
  return block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage);
}

class ManualBrowser : public QTextBrowser {
 public:
  ManualBrowser() {
    setObjectName("manual-text");
    setFrameShape(QFrame::NoFrame);
    setOpenExternalLinks(true);
    document()->setDocumentMargin(20);
    connect(this, &QTextBrowser::sourceChanged, this, [this](const QUrl& address) {
      layOutPage(address);
      showHeading(address.fragment());
    });
  }

 private:
  /// Markdown gives pictures their full size, and no room between paragraphs or in tables.
  void layOutPage(const QUrl& address) {
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
      if (auto* table = qobject_cast<QTextTable*>(frame)) {
        QTextTableFormat format = table->format();
        format.setTopMargin(10);
        format.setCellPadding(5);
        format.setBorderCollapse(true);
        format.setBorderBrush(colours().border);
        table->setFormat(format);
      }
    }
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
      QTextCursor cursor(block);
      if (cursor.currentTable() == nullptr) {
        QTextBlockFormat format = block.blockFormat();
        format.setNonBreakableLines(false);
        const bool continuesCode = isCode(block) && isCode(block.previous());
        format.setTopMargin(format.headingLevel() > 1 ? 20 : continuesCode ? 0 : 10);
        format.setLeftMargin(isCode(block) ? 16 : format.leftMargin());
        cursor.setBlockFormat(format);
      }
      for (const QTextLayout::FormatRange& range : block.textFormats()) {
        cursor.setPosition(block.position() + range.start);
        cursor.setPosition(cursor.position() + range.length, QTextCursor::KeepAnchor);
        if (QTextImageFormat picture = range.format.toImageFormat(); picture.isValid()) {
          picture.setName(address.resolved(picture.name()).toString());
          const QImage full(':' + QUrl(picture.name()).path());
          picture.setWidth(std::min(full.width(), kPictureWidth));
          document()->addResource(QTextDocument::ImageResource, picture.name(),
                                  full.scaledToWidth(qRound(picture.width() * devicePixelRatio()),
                                                     Qt::SmoothTransformation));
          cursor.setCharFormat(picture);
        }
      }
    }
  }

  void showHeading(const QString& anchor) {
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
      if (block.blockFormat().headingLevel() > 0 && anchorOf(block.text()) == anchor) {
        QAbstractTextDocumentLayout& layout = *document()->documentLayout();
        layout.blockBoundingRect(document()->lastBlock());  // Or the scroll bar is still too short.
        verticalScrollBar()->setValue(qRound(layout.blockBoundingRect(block).top()));
      }
    }
  }
};

QDialog* manualWindow(QWidget& window) {
  auto* dialog = new QDialog(&window);
  dialog->setObjectName("manual-window");
  dialog->setWindowTitle(QObject::tr("Limpid's manual"));
  auto* browser = new ManualBrowser;
  auto* back = new QPushButton(QObject::tr("Back"));
  auto* contents = new QPushButton(QObject::tr("Contents"));
  auto* search = new QLineEdit;
  search->setPlaceholderText(QObject::tr("Find on this page"));
  back->setEnabled(false);
  back->setAutoDefault(false);
  contents->setAutoDefault(false);
  QObject::connect(back, &QPushButton::clicked, browser, &QTextBrowser::backward);
  QObject::connect(browser, &QTextBrowser::backwardAvailable, back, &QWidget::setEnabled);
  QObject::connect(contents, &QPushButton::clicked, browser,
                   [browser] { browser->setSource(addressOf("README.md")); });
  QObject::connect(search, &QLineEdit::returnPressed, browser, [browser, search] {
    if (!browser->find(search->text())) {
      browser->moveCursor(QTextCursor::Start);
      browser->find(search->text());
    }
  });
  auto* layout = new QVBoxLayout(dialog);
  layout->addWidget(row({back, contents, nullptr, search}));
  layout->addWidget(browser);
  dialog->resize(QSize(kPictureWidth + 90, 820).boundedTo(window.size() - QSize(40, 40)));
  return dialog;
}

}  // namespace

void showManual(const QString& page, QWidget& window) {
  auto* dialog = window.findChild<QDialog*>("manual-window");
  dialog = dialog != nullptr ? dialog : manualWindow(window);
  dialog->show();
  dialog->raise();
  dialog->findChild<QTextBrowser*>()->setSource(addressOf(page));
}

}  // namespace limpid::ui
