#include "core/io/lent_stack.h"

#include <map>
#include <mutex>

#include "core/base/text.h"
#include "core/image/computed_source.h"
#include "core/io/file_reference.h"

namespace limpid {
namespace {

struct Loans {
  std::mutex mutex;
  std::map<std::filesystem::path, std::shared_ptr<const Source>> byName;
};

Loans& loans() {
  static Loans all;
  return all;
}

}  // namespace

LentStack::LentStack(std::shared_ptr<const Source> stack, std::string_view name)
    : path_(FileReference{textToPath(name), randomIdentity()}.asPath()) {
  const std::scoped_lock lock(loans().mutex);
  loans().byName[path_] = std::move(stack);
}

LentStack::~LentStack() {
  const std::scoped_lock lock(loans().mutex);
  loans().byName.erase(path_);
}

std::unique_ptr<Source> LentStack::open(const std::filesystem::path& path) {
  const std::scoped_lock lock(loans().mutex);
  const auto found = loans().byName.find(path.filename());
  return found == loans().byName.end() ? nullptr : withInfo(found->second, found->second->info());
}

}  // namespace limpid
