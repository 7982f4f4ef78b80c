#include "ptx/turns.h"

#include "ptx/waiting.h"

#include <utility>

namespace drywave::ptx {
namespace {

class Rewriter {
public:
  Rewriter(Routine& kernel, const TurnPlan& plan)
      : kernel_(kernel), plan_(plan), line_(kernel.line), takesTurns_(addLocal(kernel, "takesTurns", Type::Pred)),
        place_(addLocal(kernel, "place", Type::U32)), wait_(addLocal(kernel, "wait", Type::U32)),
        detail_(addLocal(kernel, "detail", Type::U32)), turn_(addLocal(kernel, "turn", Type::U32)),
        end_(newLabel("end")), places_{newLabel("top")} {}

  void run() {
    const std::vector<Statement> statements = std::exchange(kernel_.statements, {});
    evaluate(takesTurns_, plan_.inWave32Too ? "true" : "waveHoldsTwoWarps()");
    const unsigned start = yield("ForNothing");
    define(places_.front());
    evaluate(turn_, "nextTurn($0, $1, $2)", {place_, wait_, detail_});
    const size_t dispatch = kernel_.statements.size();
    add({.kind = Statement::Kind::Switch, .inputs = {turn_}});
    define(start);
    for (size_t i = 0; i < statements.size(); ++i)
      rewrite(statements[i], plan_.spins.contains(i));
    // Code that never comes back to the top is outside the loop, and would only run once all lanes had left that.
    define(end_);
    define(yield("ForNothing"));
    add({.kind = Statement::Kind::Return});
    kernel_.statements[dispatch].labels = places_;
  }

private:
  void rewrite(const Statement& statement, bool spins) {
    line_ = statement.line;
    if (statement.kind == Statement::Kind::Return)
      return jump(end_, statement.guard, statement.guardIsNegated);
    const std::optional<Value> members = plan_.spins.empty() ? std::nullopt : membersOf(statement);
    const bool isBarrier = isBlockBarrier(statement) || awaitsNamedBarrier(statement);
    if (!isBarrier && !spins && !members)
      return add(statement);

    const unsigned after = newLabel("after");
    if (statement.guard)
      jump(after, statement.guard, !statement.guardIsNegated);
    const unsigned place = isBlockBarrier(statement) ? yield("ForBlock")
                           : isBarrier               ? yield("ForTicket", statement.inputs.front())
                           : members                 ? yield("ForLanes", members)
                                                     : yield("ForNothing");
    define(place);
    if (isBarrier)
      jump(after, takesTurns_);
    add(statement);
    define(after);
  }

  /// Leaves for the top of the loop, and returns the place at which to come back.
  unsigned yield(std::string wait, std::optional<Value> detail = {}) {
    places_.push_back(newLabel("resume"));
    evaluate(place_, "$0", {{Value::Kind::Constant, Type::U32, places_.size() - 1}});
    evaluate(wait_, std::move(wait));
    if (detail)
      evaluate(detail_, "$0", {*detail});
    jump(places_.back(), takesTurns_, true);
    jump(places_.front());
    return places_.back();
  }

  unsigned newLabel(std::string_view name) {
    kernel_.labels.push_back(fmt::format("turns_{}_{}", name, kernel_.labels.size()));
    return kernel_.labels.size() - 1;
  }

  void add(Statement statement) {
    statement.line = line_;
    kernel_.statements.push_back(std::move(statement));
  }
  void define(unsigned label) { add({.kind = Statement::Kind::Label, .labels = {label}}); }
  void jump(unsigned label, std::optional<Value> guard = {}, bool isNegated = false) {
    add({.kind = Statement::Kind::Jump, .guard = guard, .guardIsNegated = isNegated, .labels = {label}});
  }
  void evaluate(const Value& result, std::string expression, std::vector<Value> inputs = {}) {
    add({.expression = std::move(expression), .inputs = std::move(inputs), .results = {result}});
  }

  Routine& kernel_;
  const TurnPlan& plan_;
  unsigned line_;
  const Value takesTurns_, place_, wait_, detail_, turn_;
  const unsigned end_;
  std::vector<unsigned> places_; ///< The first is the top of the loop.
};

} // namespace

void takeTurns(Routine& kernel, const TurnPlan& plan) { Rewriter(kernel, plan).run(); }

Value addLocal(Routine& routine, std::string_view name, Type type) {
  routine.locals.push_back({fmt::format("{}_{}", name, routine.locals.size()), type});
  return {Value::Kind::Local, type, routine.locals.size() - 1};
}

} // namespace drywave::ptx
