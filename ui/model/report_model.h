#pragma once

#include <future>
#include <memory>

#include "ui/model/model.h"
#include "ui/work/worker.h"

namespace limpid {

struct Report;
struct ReportSubject;
struct Study;
}  // namespace limpid

namespace limpid::ui {

/// The quality report: its work in the background, and what it last found.
class ReportModel : public Model {
 public:
  ReportModel();

  /// Begins once `deviceFree` is ready.
  void examine(const Study& study, const ReportSubject& subject,
               const std::shared_future<void>& deviceFree);
  void cancel() { worker_.cancel(); }

  /// Stops any work, and forgets all that belongs to one stack.
  void clear();

  bool busy() const { return worker_.busy(); }
  double progress() const { return progress_; }

  /// Null until one has been made.
  const std::shared_ptr<const Report>& report() const { return report_; }
  bool reportIsOf(const std::shared_ptr<const void>& result) const;

 private:
  double progress_ = 0;

  std::shared_ptr<const Report> report_;
  std::weak_ptr<const void> reported_;
  Worker worker_;
};

}  // namespace limpid::ui
