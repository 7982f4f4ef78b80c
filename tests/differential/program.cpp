// The generator knows which values and which paths are uniform, that is, the same for all threads of a block. Only
// uniform paths may hold a barrier or change a uniform variable. This also gives the scalar unit work of its own.
#include "program.h"

#include "expressions.h"
#include "support/text.h"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace drywave::differential {
namespace {

constexpr auto blockShapes = std::to_array<Dim3>({
    {64, 1, 1},
    {128, 1, 1},
    {96, 1, 1},
    {32, 1, 1},
    {8, 8, 1},
    {16, 4, 2},
    {32, 3, 1},
    {1, 1, 1},
    {37, 1, 1},
    {65, 1, 1},
    {5, 7, 3},
    {1, 50, 1},
    {2, 2, 17},
});
constexpr auto gridShapes = std::to_array<Dim3>({{1, 1, 1}, {2, 1, 1}, {3, 1, 1}, {1, 2, 1}, {2, 1, 2}});

constexpr Type u32{'u', 32};
constexpr Type u64{'u', 64};
constexpr unsigned maxNesting = 3;

/// Where in the control flow a statement stands.
struct Position {
  unsigned nesting = 0;
  bool isUniform = true;
  bool inLoop = false;
  bool inUniformLoop = false; ///< All threads must leave each round of the innermost loop together.
};

class Generator {
public:
  explicit Generator(uint64_t seed) : random_(seed), program_{.seed = seed, .kernel = fmt::format("program{}", seed)} {}

  Program generate() {
    program_.block = random_.pick(blockShapes);
    program_.grid = random_.pick(gridShapes);
    program_.scalars.wide = randomBits(u64, random_);
    program_.scalars.narrow = randomBits(u32, random_);
    program_.scalars.real = std::bit_cast<float>(static_cast<uint32_t>(randomBits({'f', 32}, random_)));
    hasBarriers_ = random_.percent(45);

    scope_.signature.result = randomType(random_);
    for (unsigned count = random_.between(1, 4); count > 0; --count)
      scope_.signature.parameters.push_back(randomType(random_));
    for (unsigned count = random_.pick({0, 0, 0, 1, 1, 2}); count > 0; --count)
      function();
    kernel();
    return program_;
  }

private:
  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    const std::string text = fmt::format(format, std::forward<Arguments>(arguments)...);
    indent_ -= text.starts_with('}');
    program_.source += std::string(2 * indent_, ' ') + text + '\n';
    indent_ += text.ends_with('{');
  }

  ExpressionWriter writer(bool uniform = false) { return {random_, scope_, uniform}; }
  /// Expands one pattern at a time, because the order in which a call's arguments are evaluated is not fixed.
  void emit(const std::string& pattern, Type type = u32, bool uniform = false, unsigned depth = 1) {
    line("{}", writer(uniform).expand(pattern, type, depth));
  }
  std::string newName(std::string_view prefix) { return fmt::format("{}{}", prefix, names_++); }
  void addConstant(std::string name, Type type, bool uniform) {
    scope_.variables.push_back({std::move(name), type, uniform, false});
  }

  void function() {
    const Signature& signature = scope_.signature;
    const std::string name = fmt::format("function{}_{}", program_.seed, scope_.functions.size());
    std::vector<std::string> parameters{"const u8* in", "u32 id"};
    scope_.variables.clear();
    for (const Type type : signature.parameters)
      parameters.push_back(type.name() + ' ' + scope_.variables.emplace_back(newName("p"), type).name);
    line("CALLED {} {}({}) {{", signature.result.name(), name, join(parameters));
    declareLocals(random_.below(2), 0);
    returnPattern_ = fmt::format("return %a + {}(i8(trace));", signature.result.element().name());
    statements(random_.between(1, 3), {.nesting = 1, .isUniform = false});
    emit(returnPattern_, signature.result);
    line("}}");
    scope_.functions.push_back(name);
  }

  void kernel() {
    const Type cell = randomInteger(random_);
    cell_ = random_.percent(30) ? randomVectorOf(cell, random_) : cell;
    line("KERNEL {}(const u8* in, u64* results, {}* cells, u64* totals, u64 wide, u32 narrow, f32 real) {{",
         program_.kernel, cell_.name());
    inKernel_ = true;
    scope_.variables.clear();
    addConstant("wide", u64, true);
    addConstant("narrow", u32, true);
    addConstant("real", {'f', 32}, true);
    declareLocals(random_.between(3, 6), random_.between(1, 3));
    declareCells();
    returnPattern_ = hasBarriers_ ? "" : "return void(results[id] = trace + bits(%a));";
    statements(random_.between(5, 11), {});

    program_.results = {"trace"};
    for (const Variable& variable : scope_.variables)
      if (variable.isAssignable && variable.name != "cells")
        program_.results.push_back(variable.element.empty() ? variable.name : variable.name + "[id % 3]");
    for (size_t i = 0; i < program_.results.size(); ++i)
      line("results[{} + id] = bits({});", i * program_.threads(), program_.results[i]);
    line("}}");
  }

  void declareLocals(unsigned varying, unsigned uniform) {
    line("const u32 local = localId(), block = (blockZ() * {} + blockY()) * {} + blockX();", program_.grid.y,
         program_.grid.x);
    if (inKernel_)
      line("const u32 id = block * {} + local;", program_.block.volume());
    line("u32 trace = 0;");
    addConstant("id", u32, false);
    addConstant("block", u32, true);
    for (unsigned i = 0; i < uniform + varying; ++i) {
      const Variable variable{newName(i < uniform ? "s" : "v"), randomType(random_), i < uniform};
      line("{} {} = {};", variable.type.name(), variable.name, writer(variable.isUniform).load(variable.type));
      scope_.variables.push_back(variable);
    }
    if (random_.percent(35))
      declareArray();
  }

  /// Short ones live in registers and long ones in scratch memory.
  void declareArray() {
    const std::string name = newName("array");
    const Type type = randomType(random_);
    const unsigned length = random_.pick({3, 4, 8, 16, 23, 70});
    line("{} {}[{}];", type.name(), name, length);
    line("for (u32 i = 0; i < {}; ++i) {}[i] = ((const {}*)(in + {}))[id + i];", length, name, type.name(),
         inputSectionOf(type) * inputSectionBytes);
    scope_.variables.push_back({name, type, false, true, fmt::format("{}[%n %% {}]", name, length)});
  }

  void declareCells() {
    const std::string owner = random_.pick<std::string>({"id", "id", fmt::format("({} - id)", program_.threads() - 1)});
    const std::string element = random_.percent(50)
                                    ? fmt::format("cells[4 * {} + %n %% 4]", owner)
                                    : fmt::format("cells[%n %% 4 * {} + {}]", program_.threads(), owner);
    scope_.variables.push_back({"cells", cell_, false, true, element});
  }

  void statements(unsigned count, Position at) {
    for (; count > 0; --count)
      statement(at);
  }

  void statement(Position at) {
    const unsigned lot = random_.below(100);
    const bool mayNest = at.nesting < maxNesting && !random_.percent(25 * at.nesting);
    if (lot < 14 && mayNest)
      branch(at);
    else if (lot >= 14 && lot < 25 && mayNest)
      loop(at);
    else if (lot >= 25 && lot < 29 && mayNest)
      choice(at);
    else if (lot >= 29 && lot < 41 && hasBarriers_ && at.isUniform)
      cooperate();
    else if (lot >= 41 && lot < 52 && !scope_.functions.empty())
      line("trace = trace * 33 + fold(bits({}));", writer().call());
    else if (lot >= 52 && lot < 56 && inKernel_)
      atomicUpdate();
    else if (lot >= 56 && lot < 59)
      exchangeThroughPointer();
    else if (lot >= 59 && lot < 72)
      observe(at);
    else
      assign(at);
  }

  void observe(Position at) {
    const bool uniform = at.isUniform && random_.percent(35);
    emit("trace = trace * 33 + fold(bits(%a));", randomType(random_), uniform, random_.between(1, 3));
  }

  Variable pickAssignable(bool uniform) {
    std::vector<Variable> candidates;
    for (const Variable& variable : scope_.variables)
      if (variable.isAssignable && variable.isUniform == uniform)
        candidates.push_back(variable);
    return random_.pick(candidates);
  }

  void assign(Position at) {
    const Variable variable = pickAssignable(at.isUniform && random_.percent(30));
    const char* operation = variable.type.isFloat() ? random_.pick({"=", "=", "+="}) : random_.pick({"=", "+=", "^="});
    emit(fmt::format("{} {} %a;", variable.pattern(), operation), variable.type, variable.isUniform,
         random_.between(1, 3));
  }

  /// The pointer leads to private or global memory, and which may differ from thread to thread.
  void exchangeThroughPointer() {
    const Variable variable = pickAssignable(false);
    line("{{");
    emit("%T other = %a;", variable.type);
    emit(fmt::format("trace += fold(bits(exchange(%c ? &{} : &other, %a)));", variable.pattern()), variable.type, false,
         0);
    line("}}");
  }

  /// Each total has one operation, and one whose order does not matter.
  void atomicUpdate() {
    constexpr std::array operations{"add", "xor", "max", "or"};
    const unsigned which = random_.below(operations.size());
    const Type type = random_.percent(70) ? u32 : u64;
    const unsigned first = which * 4 + (type == u64 ? 2 : 0);
    emit(fmt::format("__atomic_fetch_{}((%T*)(totals + {}) + {}, %a, __ATOMIC_RELAXED);", operations[which], first,
                     random_.pick({"0", "%n %% 2"})),
         type);
  }

  void cooperate() {
    const uint64_t threads = program_.block.volume();
    if (threads % 32 == 0 && random_.percent(30))
      return emit(random_.percent(60) ? "trace += shuffle(%a, %n);" : "trace += ballot(%c);");

    const std::string name = newName("shared");
    const bool isAtomic = random_.percent(25);
    const Variable variable = isAtomic ? Variable{"trace", u32} : pickAssignable(false);
    line("{{");
    line("SHARED {} {}[{}];", variable.type.name(), name, threads);
    emit(name + "[local] = %a;", variable.type);
    line("barrier();");
    const auto neighbour = [&] {
      return fmt::format("{}[({}) %% {}]", name, random_.pick({"local + 1", "local ^ %s", "%s", "%n"}), threads);
    };
    if (isAtomic) {
      const std::string operation = random_.pick({"add", "min", "and"});
      emit(fmt::format("__atomic_fetch_{}(&{}, %a, __ATOMIC_RELAXED);", operation, neighbour()));
      line("barrier();");
    }
    emit(fmt::format("{} += {};", variable.pattern(), neighbour()));
    line("barrier();");
    line("}}");
  }

  /// The inside of a branch or loop, which may end by jumping out.
  void body(Position at, bool mayJump) {
    statements(random_.between(1, 2), at);
    if (!mayJump)
      return;
    if (at.inLoop && (at.isUniform || !at.inUniformLoop) && random_.percent(50))
      line("{};", random_.pick({"break", "continue"}));
    else if (!returnPattern_.empty() && !at.isUniform && random_.percent(inKernel_ ? 12 : 40))
      emit(returnPattern_, scope_.signature.result);
  }

  Position inside(Position at) {
    ++at.nesting;
    at.isUniform = at.isUniform && random_.percent(35);
    return at;
  }

  /// A test may be uniform even where the path to it is not.
  bool hasUniformTest(Position inner) { return inner.isUniform || random_.percent(15); }

  void branch(Position at) {
    const Position inner = inside(at);
    emit("if %c {", u32, hasUniformTest(inner));
    body(inner, true);
    if (random_.percent(45)) {
      line("}} else {{");
      body(inner, false);
    }
    line("}}");
  }

  void loop(Position at) {
    Position inner = inside(at);
    inner.inLoop = true;
    inner.inUniformLoop = inner.isUniform;
    const bool uniform = hasUniformTest(inner);
    const std::string counter = newName("round");
    // Unrolling would multiply the time to compile, and test little more.
    line("#pragma nounroll");
    emit(fmt::format("for (u32 {0} = 0, end = {1}; {0} < end; ++{0}) {{", counter,
                     random_.pick({"3", "%n %% 6", "%n %% 4 + 1"})),
         u32, uniform);
    addConstant(counter, u32, inner.isUniform);
    if (random_.percent(50))
      branch(inner);
    body(inner, false);
    scope_.variables.pop_back();
    line("}}");
  }

  void choice(Position at) {
    Position inner = inside(at);
    emit("switch (%n %% 7) {", u32, hasUniformTest(inner));
    inner.inLoop = false; // A break would end the switch alone.
    for (unsigned value = random_.below(2); value < 6; value += random_.between(1, 3)) {
      line("case {}:", value);
      statement(inner);
      if (random_.percent(70))
        line("break;");
    }
    line("default:");
    assign(inner);
    line("}}");
  }

  Random random_;
  Program program_;
  Scope scope_;
  Type cell_;
  std::string returnPattern_; ///< Empty where threads may not leave early.
  bool hasBarriers_ = false;
  bool inKernel_ = false;
  unsigned names_ = 0;
  unsigned indent_ = 0;
};

} // namespace

Program Program::generate(uint64_t seed) { return Generator(seed).generate(); }

KernelArguments Program::argumentsFor(const void* input, uint8_t* output) const {
  return {input, output, output + cellsOffset(), output + totalsOffset(), scalars.wide, scalars.narrow, scalars.real};
}

} // namespace drywave::differential
