#include "ui/window/banner.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "ui/widgets/section.h"

namespace limpid::ui {

Banner::Banner() : label_(wrappingLabel()) {
  setObjectName("banner");
  setAttribute(Qt::WA_StyledBackground);
  label_->setObjectName("banner-text");
  label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* dismiss = new QPushButton(tr("Dismiss"));
  dismiss->setProperty("small", true);
  connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(12, 6, 12, 6);
  layout->addWidget(label_, 1);
  layout->addWidget(dismiss);
  hide();
}

void Banner::showMessage(const QString& message) {
  label_->setText(message);
  show();
}

}  // namespace limpid::ui
