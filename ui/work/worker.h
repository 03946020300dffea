#pragma once

#include <QObject>
#include <QString>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "core/base/observer.h"

class QAbstractEventDispatcher;

namespace limpid::ui {

/// Runs work on a thread of its own, one piece at a time, and reports on the thread that made it.
/// Newer work stops and replaces older work. Declare it after the members that its work uses.
class Worker : public QObject {
  Q_OBJECT

 public:
  using Message = std::function<void()>;

  /// The running work's line to the worker's owner.
  class Task {
   public:
    const std::stop_token& stop() const { return stop_; }

    /// Runs `message` on the owner's thread, unless this work has been replaced by then.
    void send(Message message) const;

    /// The same, for what stays true even if this work is replaced.
    void sendAlways(Message message) const;

    /// Turns a core function's callbacks into progressed() and noted().
    Observer observer() const;

   private:
    friend class Worker;
    Task(Worker& worker, std::uint64_t ticket, std::stop_token stop);

    Worker* worker_;
    std::uint64_t ticket_;
    std::stop_token stop_;
  };

  using Work = std::function<void(const Task&)>;

  Worker();
  ~Worker() override;

  void start(Work work);

  /// Asks the work to stop. It still ends with one of the three signals.
  void cancel();

  /// Stops the work, and hears no more of it.
  void abandon();

  bool busy() const { return busy_; }

 signals:
  void progressed(double fraction);
  void noted(const limpid::Note& note);
  void finished();
  void cancelled();
  void failed(const QString& message);

 private:
  void serve(const std::stop_token& quit);
  void perform(const Work& work, const Task& task);
  void post(Message message);
  void lookForMail();
  void deliverMail();

  QAbstractEventDispatcher* dispatcher_;
  std::uint64_t ticket_ = 0;
  bool busy_ = false;
  std::stop_source stop_;

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::optional<std::pair<Work, Task>> waiting_;
  std::vector<Message> mail_;
  std::jthread thread_;
};

}  // namespace limpid::ui
