// Answers the questions that Limpid asks of NVIDIA's driver, as MOCK_DRIVER says. It computes
// nothing.

#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <vector>

namespace {

/// "CUDA START_ERROR CAPABILITY...", with a capability for each card.
struct Mock {
  Mock() {
    const char* text = std::getenv("MOCK_DRIVER");
    std::istringstream numbers(text != nullptr ? text : "");
    numbers >> cuda >> startError;
    for (int capability = 0; numbers >> capability;) {
      cards.push_back(capability);
    }
  }

  int cuda = 0;
  int startError = 0;
  std::vector<int> cards;
};

int answer(int* to, int value) {
  *to = value;
  return 0;
}

}  // namespace

extern "C" {

int cuInit(unsigned /*flags*/) {
  return Mock().startError;
}

int cuDriverGetVersion(int* version) {
  return answer(version, Mock().cuda);
}

int cuDeviceGetCount(int* count) {
  return answer(count, static_cast<int>(Mock().cards.size()));
}

int cuDeviceGet(int* device, int ordinal) {
  return answer(device, ordinal);
}

int cuDeviceGetName(char* name, int length, int device) {
  std::snprintf(name, length, "Mock Card %d", device);
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  const int capability = Mock().cards.at(device);
  return answer(value, attribute == 75 ? capability / 10 : attribute == 76 ? capability % 10 : -1);
}

int nvmlInit_v2() {  // NOLINT(readability-identifier-naming)
  return Mock().startError;
}

int nvmlSystemGetDriverVersion(char* version, unsigned length) {
  std::snprintf(version, length, "123.45");
  return 0;
}

int nvmlShutdown() {
  return 0;
}
}
