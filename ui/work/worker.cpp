#include "ui/work/worker.h"

#include <QAbstractEventDispatcher>
#include <utility>

#include "core/base/errors.h"

namespace limpid::ui {

Worker::Task::Task(Worker& worker, std::uint64_t ticket, std::stop_token stop)
    : worker_(&worker), ticket_(ticket), stop_(std::move(stop)) {}

void Worker::Task::send(Message message) const {
  sendAlways([worker = worker_, ticket = ticket_, message = std::move(message)] {
    if (worker->ticket_ == ticket) {
      message();
    }
  });
}

void Worker::Task::sendAlways(Message message) const {
  worker_->post(std::move(message));
}

Observer Worker::Task::observer() const {
  return {.stop = stop_,
          .progress =
              [task = *this](double fraction) {
                task.send([worker = task.worker_, fraction] { emit worker->progressed(fraction); });
              },
          .note =
              [task = *this](const Note& note) {
                task.send([worker = task.worker_, note] { emit worker->noted(note); });
              }};
}

// Everything crosses threads under the mutex, and Qt only wakes the owner. The thread sanitizer
// cannot see the locks inside Qt, so it would report whatever a queued signal carried.
Worker::Worker()
    : dispatcher_(QAbstractEventDispatcher::instance()),
      thread_([this](const std::stop_token& quit) { serve(quit); }) {
  connect(dispatcher_, &QAbstractEventDispatcher::awake, this, &Worker::lookForMail);
}

Worker::~Worker() {
  abandon();
}

void Worker::start(Work work) {
  abandon();
  stop_ = {};
  busy_ = true;
  const std::scoped_lock lock(mutex_);
  waiting_.emplace(std::move(work), Task(*this, ticket_, stop_.get_token()));
  wake_.notify_one();
}

void Worker::cancel() {
  stop_.request_stop();
}

void Worker::abandon() {
  cancel();
  ++ticket_;
  busy_ = false;
}

void Worker::serve(const std::stop_token& quit) {
  while (true) {
    std::unique_lock lock(mutex_);
    if (!wake_.wait(lock, quit, [&] { return waiting_.has_value(); })) {
      return;
    }
    const auto [work, task] = *std::exchange(waiting_, std::nullopt);
    lock.unlock();
    perform(work, task);
  }
}

void Worker::perform(const Work& work, const Task& task) {
  Message outcome = [this] { emit finished(); };
  try {
    throwIfCancelled(task.stop());
    work(task);
  } catch (const Cancelled&) {
    outcome = [this] { emit cancelled(); };
  } catch (const std::bad_alloc&) {
    outcome = [this] { emit failed(kOutOfMemory); };
  } catch (const std::exception& error) {
    outcome = [this, text = std::string(error.what())] {
      emit failed(QString::fromStdString(text));
    };
  }
  task.send([this, outcome] {
    busy_ = false;
    outcome();
  });
}

void Worker::post(Message message) {
  {
    const std::scoped_lock lock(mutex_);
    mail_.push_back(std::move(message));
  }
  dispatcher_->wakeUp();
}

void Worker::lookForMail() {
  const std::scoped_lock lock(mutex_);
  if (!mail_.empty()) {
    QMetaObject::invokeMethod(this, &Worker::deliverMail, Qt::QueuedConnection);
  }
}

void Worker::deliverMail() {
  std::unique_lock lock(mutex_);
  const std::vector<Message> mail = std::exchange(mail_, {});
  lock.unlock();
  for (const Message& message : mail) {
    message();
  }
}

}  // namespace limpid::ui
