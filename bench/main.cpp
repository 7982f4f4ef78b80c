#include "bench/pocl.h"
#include "bench/sections.h"
#include "device/host_machine.h"
#include "support/error.h"
#include "support/file.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/text.h"

#include <getopt.h>

#include <array>
#include <charconv>

namespace drywave::bench {
namespace {

constexpr const char* usage = R"(Usage: drywave-bench [OPTION]... [SECTION]...

Sections (default: all that need no GPU)
  kernels     OpenCL C kernels, against PoCL 7.1 compiling the same source
  threads     two threads against one
  matrix      Triton's matmul and attention, against OpenBLAS
  overheads   the programs one_kernel, launches, long_kernel and grid, and translate
  checks      the OpenCL C kernels under the checking tools, against a plain run
  gpu         the OpenCL C kernels on the CUDA engine, against nvcc compiling the same source
  gpu-matrix  Triton's matmul on the CUDA engine

Options
  --kernel A,B    only these kernels or programs
  --target A,B    instead of each section's own targets
  --engine E      jit (default), interp or auto
  --threads N     for both sides (default: one a core)
  --repeats N     timed runs after the warm-up (default: 5)
  --pocl DIR      a conda environment with pocl=7.1 (default: $POCL_PREFIX, else build/pocl)
  --alone         leave out PoCL and OpenBLAS, as for profiling
  --trial         tiny problems, to see that the OpenCL C and GPU sections work
  --prepare DIR   only compile the GPU sections' code objects, into DIR
  --objects DIR   take those from DIR, on a machine that has no clang
  --json          print JSON instead of Markdown
  --chart FILE    draw the ratios to PoCL as SVG
)";

struct Section {
  std::string_view name;
  Table (*measure)(const Settings&);
  bool needsGpu = false;
};

constexpr auto sections = std::to_array<Section>({{"kernels", compareWithPocl},
                                                  {"threads", measureThreadScaling},
                                                  {"matrix", compareWithOpenBlas},
                                                  {"overheads", measureOverheads},
                                                  {"checks", measureChecking},
                                                  {"gpu", compareWithNvcc, true},
                                                  {"gpu-matrix", measureTensorCores, true}});

struct Request {
  Settings settings;
  std::vector<Section> sections;
  bool json = false, help = false;
  std::string chart, prepare;
};

unsigned parseCount(std::string_view text) {
  unsigned count = 0;
  if (std::from_chars(text.begin(), text.end(), count).ptr != text.end() || count == 0)
    throw invalidInput("'{}' is not a positive whole number", text);
  return count;
}

void apply(int option, Request& request) {
  Settings& settings = request.settings;
  switch (option) {
    // clang-format off
  case 'k': settings.kernels = split(optarg, ','); break;
  case 'g': settings.targets = split(optarg, ','); break;
  case 'e': settings.engine = optarg; break;
  case 't': settings.threads = parseCount(optarg); break;
  case 'r': settings.repeats = parseCount(optarg); break;
  case 'p': settings.poclPrefix = optarg; break;
  case 'a': settings.alone = true; break;
  case 'T': settings.trial = true; break;
  case 'P': request.prepare = optarg; break;
  case 'o': settings.objects = optarg; break;
  case 'j': request.json = true; break;
  case 'c': request.chart = optarg; break;
  case 'h': request.help = true; break;
  // clang-format on
  default:
    throw invalidInput("see --help");
  }
}

Request parse(int count, char** arguments) {
  constexpr auto options = std::to_array<option>({{"kernel", required_argument, nullptr, 'k'},
                                                  {"target", required_argument, nullptr, 'g'},
                                                  {"engine", required_argument, nullptr, 'e'},
                                                  {"threads", required_argument, nullptr, 't'},
                                                  {"repeats", required_argument, nullptr, 'r'},
                                                  {"pocl", required_argument, nullptr, 'p'},
                                                  {"alone", no_argument, nullptr, 'a'},
                                                  {"trial", no_argument, nullptr, 'T'},
                                                  {"prepare", required_argument, nullptr, 'P'},
                                                  {"objects", required_argument, nullptr, 'o'},
                                                  {"json", no_argument, nullptr, 'j'},
                                                  {"chart", required_argument, nullptr, 'c'},
                                                  {"help", no_argument, nullptr, 'h'},
                                                  {}});
  Request request;
  request.settings.threads = device::hostCores();
  request.settings.poclPrefix = environmentVariable("POCL_PREFIX").value_or(installation::root() + "/pocl");
  for (int option = 0; (option = getopt_long(count, arguments, "", options.data(), nullptr)) != -1;)
    apply(option, request);

  for (const std::string_view name : std::span(arguments + optind, arguments + count)) {
    const auto* section = std::ranges::find(sections, name, &Section::name);
    if (section == sections.end())
      throw invalidInput("there is no section '{}'; see --help", name);
    request.sections.push_back(*section);
  }
  if (request.sections.empty())
    std::ranges::remove_copy(sections, std::back_inserter(request.sections), true, &Section::needsGpu);
  return request;
}

Table describeMachine(const Settings& settings) {
  std::string processor = "unknown";
  for (const std::string& line : split(runProcess({{"cat", "/proc/cpuinfo"}}).output, '\n'))
    if (line.starts_with("model name"))
      processor = line.substr(line.find(':') + 2);
  return {"Setting",
          "Times are medians, after a run to warm up.",
          {"processor", "threads", "engine", "repeats"},
          {{processor, std::to_string(settings.threads), settings.engine, std::to_string(settings.repeats)}}};
}

void run(const Request& request) {
  std::vector<Table> tables;
  const auto show = [&](const Table& table) {
    tables.push_back(table);
    if (!request.json)
      fmt::print("{}", toMarkdown(table));
    std::fflush(stdout);
  };
  show(describeMachine(request.settings));
  for (const Section& section : request.sections) {
    const Table table = section.measure(request.settings);
    if (table.rows.empty() && !table.lacksRows)
      continue;
    show(table);
    if (section.measure == compareWithPocl && !request.chart.empty())
      writeFile(request.chart, toSvg(table));
  }
  if (tables.size() == 1)
    throw invalidInput("no kernel is named {}", join(request.settings.kernels));
  if (request.json)
    fmt::print("{}", toJson(tables));
  if (std::ranges::any_of(tables, &Table::lacksRows))
    throw std::runtime_error("not every kernel ran correctly");
}

} // namespace
} // namespace drywave::bench

int main(int argc, char** argv) try {
  using namespace drywave::bench;
  const Request request = parse(argc, argv);
  if (request.help) {
    std::fputs(usage, stdout);
    return 0;
  }
  if (!request.prepare.empty()) {
    prepareForGpu(request.settings, request.prepare);
    return 0;
  }
  if (!request.settings.alone && !std::ranges::all_of(request.sections, &Section::needsGpu))
    Pocl::restartWithLibraryFrom(request.settings.poclPrefix, argv);
  run(request);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "drywave-bench: %s\n", error.what());
  return 1;
}
