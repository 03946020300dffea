#pragma once

#include <array>
#include <vector>

namespace limpid {

struct QuadratureNode {
  double position = 0;
  double weight = 0;
};

/// Eight-point Gauss-Legendre on equal panels. A panel integrates two periods of a wave to 1e-5.
inline std::vector<QuadratureNode> gaussNodes(double from, double to, int panels) {
  constexpr std::array<QuadratureNode, 4> kHalf{{{0.1834346424956498, 0.3626837833783620},
                                                 {0.5255324099163290, 0.3137066458778873},
                                                 {0.7966664774136267, 0.2223810344533745},
                                                 {0.9602898564975363, 0.1012285362903763}}};
  const double reach = (to - from) / (2 * panels);
  std::vector<QuadratureNode> nodes;
  for (int panel = 0; panel < panels; ++panel) {
    const double middle = from + (2 * panel + 1) * reach;
    for (const auto [position, weight] : kHalf) {
      nodes.push_back({middle - position * reach, weight * reach});
      nodes.push_back({middle + position * reach, weight * reach});
    }
  }
  return nodes;
}

}  // namespace limpid
