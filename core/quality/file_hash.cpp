#include "core/quality/file_hash.h"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <fstream>
#include <memory>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace limpid {
namespace {

class Hash {
 public:
  Hash() { check(context_ && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) == 1); }

  void add(std::string_view bytes) {
    check(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
  }

  std::string finish() {
    std::array<unsigned char, 32> digest{};
    check(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr) == 1);
    return fmt::format("{:02x}", fmt::join(digest, ""));
  }

 private:
  static void check(bool worked) {
    if (!worked) {
      throw Error("OpenSSL could not compute a SHA-256 hash.");
    }
  }

  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free};
};

}  // namespace

std::string sha256Of(const std::filesystem::path& path, std::stop_token stop) {
  std::ifstream file(path, std::ios::binary);
  std::string buffer(1 << 20, 0);
  Hash hash;
  while (file) {
    throwIfCancelled(stop);
    file.read(buffer.data(), std::ssize(buffer));
    hash.add(std::string_view(buffer).substr(0, file.gcount()));
  }
  if (!file.eof()) {
    throw Error(fmt::format("Cannot read {} for its hash. Has it been moved?", quotePath(path)));
  }
  return hash.finish();
}

}  // namespace limpid
