// The Verilated kernel as the function that the XRT double calls in place of the HLS transform.
//
// If RINGMILL_RTL_LOG names a file, the ports never stall, and each run appends its number of
// transforms and its cycles to that file.

#include <fstream>
#include <mutex>

#include "card.hpp"
#include "interface.hpp"

void ringmill_transform(const ringmill::Beat* source, ringmill::Beat* target, const ringmill::Beat* tables,
                        ringmill::Beat* status, uint32_t mode, uint32_t log_degree, uint32_t polys, uint32_t limbs,
                        uint32_t source_offset, uint32_t source_stride, uint32_t target_offset, uint32_t target_stride,
                        uint32_t table_offset, uint32_t table_stride) {
    static std::mutex mutex;
    const std::lock_guard<std::mutex> lock(mutex);
    static Card* const card = new Card;
    const char* const log = std::getenv("RINGMILL_RTL_LOG");
    card->stalls = log == nullptr;
    card->start({source, target, tables, status}, {mode, log_degree, polys, limbs, source_offset, source_stride,
                                                  target_offset, target_stride, table_offset, table_stride});
    const uint64_t cycles = card->wait((uint64_t{polys} * limbs + 1) << 20);
    CHECK(cycles > 0);
    if (log != nullptr) std::ofstream(log, std::ios::app) << uint64_t{polys} * limbs << ' ' << cycles << '\n';
}
