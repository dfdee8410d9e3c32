// Sums memories and HBM ports over the compute units of the link configuration, against 80% of the U50.
//
// This is a model. It reads each array, stream and port from the kernels' own pragmas, and gives every
// bank whole RAM blocks; only Vitis can give the real count.

#include <fstream>
#include <map>
#include <regex>
#include <set>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "check.hpp"
#include "config.hpp"

using namespace ringmill;

namespace {

constexpr unsigned U50_URAM = 640, U50_BRAM = 1344, U50_HBM_PORTS = 32;
// The most kernel ports that Vitis links to one bank.
constexpr unsigned PORTS_A_BANK = 15;
// Words of up to 72 bits in a block.
constexpr unsigned URAM_DEPTH = 4096, BRAM_DEPTH = 512;

struct Banks {
    unsigned count, depth;
};

template <typename Array>
constexpr Banks banks_of() {
    constexpr unsigned depth = std::extent_v<Array, std::rank_v<Array> - 1>;
    return {sizeof(Array) / sizeof(Word) / depth, depth};
}

const std::map<std::string, Banks> ARRAYS = {
    {"Tile", banks_of<Tile>()},       {"PingPong", banks_of<PingPong>()}, {"TileTwiddles", banks_of<TileTwiddles>()},
    {"Columns", banks_of<Columns>()}, {"Sums", banks_of<Sums>()},         {"WholeLimb", banks_of<WholeLimb>()},
};

const std::map<std::string, std::vector<std::string>> SOURCES = {
    {"ringmill_transform", {"src/transform.cpp", "src/tiles.hpp", "src/columns.hpp"}},
    {"ringmill_vector", {"src/vector.cpp"}},
    {"ringmill_permute", {"src/permute.cpp"}},
};

struct Usage {
    unsigned uram = 0, bram = 0;
    // The bundle of each pointer.
    std::map<std::string, std::string> bundles;
};

std::string read_file(const std::string& path) {
    std::ostringstream text;
    CHECK(text << std::ifstream(path).rdbuf());
    return text.str();
}

std::vector<std::smatch> matches(const std::string& text, const std::string& pattern) {
    const std::regex expression(pattern);
    return {std::sregex_iterator(text.begin(), text.end(), expression), std::sregex_iterator()};
}

unsigned blocks(Banks banks, unsigned block_depth) { return banks.count * ((banks.depth + block_depth - 1) / block_depth); }

void add_source(Usage& usage, const std::string& text) {
    for (const auto& binding : matches(text, R"(bind_storage variable = (\w+) type = \w+ impl = (\w+))")) {
        const std::string before = text.substr(0, binding.position());
        const auto declarations = matches(before, R"(\n +(\w+) (\w+, )?)" + binding.str(1) + "[,;]");
        CHECK(!declarations.empty() && ARRAYS.count(declarations.back().str(1)) == 1);
        Banks banks = ARRAYS.at(declarations.back().str(1));
        // An array between two dataflow processes is doubled.
        const size_t region = before.rfind("HLS dataflow");
        if (region != std::string::npos && before.find("\n}", region) == std::string::npos) banks.depth *= 2;
        usage.uram += binding.str(2) == "uram" ? blocks(banks, URAM_DEPTH) : 0;
        usage.bram += binding.str(2) == "uram" ? 0 : blocks(banks, BRAM_DEPTH);
    }
    usage.bram += matches(text, "HLS stream variable").size() * blocks({BEAT_WORDS, STREAM_BEATS}, BRAM_DEPTH);
    for (const auto& port : matches(text, R"(m_axi port = (\w+) bundle = (\w+))")) {
        usage.bundles[port.str(1)] = port.str(2);
        // A read buffer and a write buffer.
        usage.bram += 2 * blocks({BEAT_WORDS, BURST_BEATS * OUTSTANDING_BURSTS}, BRAM_DEPTH);
    }
}

}  // namespace

int main(int argc, char** argv) {
    CHECK(argc == 2);
    const std::string link = read_file(argv[1]);
    unsigned uram = 0, bram = 0, ports = 0;
    std::map<unsigned long, unsigned> ports_on_bank;
    const auto kernels = matches(link, R"(\nnk=(\w+):(\d+):(\S+))");
    CHECK(kernels.size() == SOURCES.size());
    for (const auto& kernel : kernels) {
        Usage usage;
        for (const auto& path : SOURCES.at(kernel.str(1))) add_source(usage, read_file(path));
        const std::string names = kernel.str(3);
        const auto units = matches(names, R"(\w+)");
        CHECK(units.size() == std::stoul(kernel.str(2)));
        for (const auto& unit : units) {
            // Every pointer is connected, and those that share a port share their banks.
            const auto connections = matches(link, R"(\nsp=)" + unit.str() + R"(\.(\w+):(HBM\S+))");
            CHECK(connections.size() == usage.bundles.size());
            std::map<std::string, std::string> banks;
            for (const auto& connection : connections) {
                CHECK(banks.emplace(usage.bundles.at(connection.str(1)), connection.str(2)).first->second == connection.str(2));
            }
            for (const auto& port : banks) {
                const auto ends = matches(port.second, R"(\d+)");
                CHECK(!ends.empty());
                for (auto bank = std::stoul(ends.front().str()); bank <= std::stoul(ends.back().str()); bank++) {
                    CHECK(bank < U50_HBM_PORTS && ++ports_on_bank[bank] <= PORTS_A_BANK);
                }
            }
            uram += usage.uram;
            bram += usage.bram;
            ports += banks.size();
        }
    }
    std::printf("resources, modelled, %u units: %u of %u URAM, %u of %u BRAM, %u of %u HBM ports\n", UNITS, uram, U50_URAM,
                bram, U50_BRAM, ports, U50_HBM_PORTS);
    CHECK(uram > 0 && bram > 0 && ports > 0);
    CHECK(5 * uram <= 4 * U50_URAM && 5 * bram <= 4 * U50_BRAM && 5 * ports <= 4 * U50_HBM_PORTS);
}
