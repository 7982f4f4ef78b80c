// An operation's operands: what their names mean, and whether their types fit.
#include "ptx/lowering.h"
#include "ptx/table.h"
#include "support/text.h"

namespace drywave::ptx {
namespace {

using Kind = Operand::Kind;

bool isNumericInteger(Type type) { return isInteger(type) && !isUntyped(type); }

void checkFit(const Operand& operand, Type declared, Type wanted, Fit fit) {
  const bool mayBeWider = fit == Fit::OrWider && (isInteger(wanted) || isUntyped(declared));
  const bool sizeFits = bitsOf(declared) == bitsOf(wanted) || (mayBeWider && bitsOf(declared) > bitsOf(wanted));
  const bool kindsClash = (isNumericInteger(declared) && (wanted == Type::F32 || wanted == Type::F64)) ||
                          (isNumericInteger(wanted) && (declared == Type::F32 || declared == Type::F64));
  if (!sizeFits || kindsClash)
    throw invalidInput("{} is .{}, but a .{} operand is needed", operand.name, nameOf(declared), nameOf(wanted));
}

unsigned elementOf(const Operand& operand, const Variable& variable) {
  if (variable.vectorLength == 1 && operand.component.empty())
    return 0;
  if (operand.component.empty())
    throw invalidInput("{} is a vector, but one value is needed", operand.name);
  const size_t place = operand.component.size() == 1 ? std::string_view("xyzwrgba").find(operand.component) : 8;
  if (variable.vectorLength == 1 || place >= 8 || place % 4 >= variable.vectorLength)
    throw invalidInput("{} has no element .{}", operand.name, operand.component);
  return place % 4;
}

bool hasShortAddresses(Space space) { return space == Space::Shared || space == Space::Local; }

/// Special registers are never declared, so an unknown name that is not a numbered register may well be one.
Error undeclared(const Operand& operand) {
  const bool isNumbered = operand.name.back() >= '0' && operand.name.back() <= '9';
  const std::string_view stem = std::string_view(operand.name).substr(0, operand.name.find_first_of("_0123456789"));
  if (isOneOf(stem, "%envreg|%pm|%reserved|%gridid|%clusterid|%nclusterid|%cluster|%is|%aggr|%current") ||
      (operand.name.starts_with('%') && !isNumbered && !operand.component.empty()))
    return unsupported("the special register {} is not supported", operand.name);
  return invalidInput("{} is not declared", operand.name);
}

} // namespace

std::string Address::pointer() const {
  return fmt::format("at<{}>({}{}{})", hipName(space), base, offset.empty() ? "" : ", ", offset);
}

Value Operation::registerValue(const Operand& operand, Type type, Fit fit) {
  if (operand.kind != Kind::Name)
    throw invalidInput("a .{} register is needed where another kind of operand stands", nameOf(type));
  const Variable* variable = routine_.findVariable(operand.name);
  if (variable == nullptr)
    throw undeclared(operand);
  if (variable->space != Space::Register)
    throw invalidInput("{} is not a register", operand.name);
  checkFit(operand, variable->type, type, fit);
  return {Value::Kind::Local, type, routine_.localOf(*variable, operand.name, elementOf(operand, *variable))};
}

std::string Operation::source(const Operand& operand, Type type, Fit fit) {
  if (operand.isConstant())
    return input({Value::Kind::Constant, type, operand.bitsAs(type)});
  if (operand.kind == Kind::Element && isInteger(type)) {
    const Address element = address(operand, Space::Generic);
    return fmt::format("{}({} + {})", hipName(type), element.base, element.offset.empty() ? "0" : element.offset);
  }
  if (operand.kind != Kind::Name)
    throw invalidInput("a .{} value is needed where another kind of operand stands", nameOf(type));
  if (operand.prefix != 0 && (operand.prefix != '!' || type != Type::Pred))
    throw invalidInput("{} cannot be negated here", operand.name);

  const std::string text = namedSource(operand, type, fit);
  if (operand.bits != 0 && !isInteger(type))
    throw invalidInput("{} cannot have an offset here", operand.name);
  if (operand.bits != 0)
    return fmt::format("{}({} + {})", hipName(type), text, input({Value::Kind::Constant, Type::U64, operand.bits}));
  return operand.prefix != 0 ? '!' + text : text;
}

std::string Operation::namedSource(const Operand& operand, Type type, Fit fit) {
  const Variable* variable = routine_.findVariable(operand.name);
  if (variable != nullptr && variable->space == Space::Register)
    return input(registerValue(operand, type, fit));

  const std::string fullName = operand.component.empty() ? operand.name : operand.name + '.' + operand.component;
  const Table::SpecialRegister* special = Table::instance().findSpecialRegister(fullName);
  const Function* function = routine_.module().findFunction(fullName);
  if (variable == nullptr && special == nullptr && function == nullptr)
    throw undeclared(operand);
  if (!isInteger(type) || (special == nullptr && (bitsOf(type) < 32 || !operand.component.empty())))
    throw invalidInput("{} cannot be read as a .{} value", fullName, nameOf(type));

  if (variable != nullptr)
    return variable->isOpaque ? handle(operand) : addressIn(*variable, type);
  if (special != nullptr)
    return hipName(type) == hipName(special->type) ? special->expression
                                                   : fmt::format("{}({})", hipName(type), special->expression);
  if (function->isKernel)
    throw unsupported("the address of the kernel {} is not supported: kernels cannot launch kernels", fullName);
  if (bitsOf(type) != 64)
    throw unsupported("the address of {} needs 64 bits", fullName);
  return input({Value::Kind::FunctionAddress, type, routine_.module().addressOf(*function).index});
}

std::string Operation::addressIn(const Variable& variable, Type type) {
  const std::optional<uint64_t> offset = routine_.kernelParameterOffset(variable);
  if (variable.space == Space::Local || (variable.space == Space::Parameter && !offset))
    return input({Value::Kind::LocalAddress, type, routine_.localOf(variable, variable.name)});
  if (variable.space != Space::Shared && bitsOf(type) < 64)
    throw unsupported("the address of {} needs 64 bits", variable.name);
  if (offset)
    return fmt::format("{}(kernelParameters() + {})", hipName(type),
                       input({Value::Kind::Constant, Type::U32, *offset}));
  return input(routine_.module().addressOf(variable, type));
}

std::vector<Operand> Operation::elementsOf(const Operand& operand, size_t count) const {
  if (operand.kind == Kind::Vector && operand.elements.size() != count)
    throw invalidInput("a vector of {} is needed, not of {}", count, operand.elements.size());
  if (operand.kind == Kind::Vector)
    return operand.elements;
  if (count == 1)
    return {operand};

  const Variable* variable = operand.kind == Kind::Name ? routine_.findVariable(operand.name) : nullptr;
  const bool isSpecial = count == 4 && Table::instance().findSpecialRegister(operand.name + ".x") != nullptr;
  if (!operand.component.empty() || (variable == nullptr ? !isSpecial : variable->vectorLength != count))
    throw invalidInput("a vector of {} is needed", count);
  std::vector<Operand> elements(count, operand);
  for (size_t i = 0; i < count; ++i)
    elements[i].component = "xyzw"[i];
  return elements;
}

std::vector<std::string> Operation::sources(const Operand& operand, Type type, size_t count, Fit fit) {
  std::vector<std::string> texts;
  for (const Operand& element : elementsOf(operand, count))
    texts.push_back(source(element, type, fit));
  return texts;
}

std::string Operation::vectorSource(const Operand& operand, Type type, size_t count, Fit fit) {
  return fmt::format("Vector<{}, {}>{{{}}}", hipName(type), count, join(sources(operand, type, count, fit)));
}

uint64_t Operation::integer(size_t index) {
  if (operand(index).kind != Kind::Integer)
    throw invalidInput("operand {} must be an integer constant", index + 1);
  return operand(index).bits;
}

Address Operation::address(const Operand& operand, Space space) {
  const bool isElement = operand.kind == Kind::Element;
  if ((operand.kind != Kind::Address && !isElement) || operand.elements.size() != 1)
    throw invalidInput("an address such as [a+4] is needed");
  const Operand& inner = operand.elements.front();
  if (inner.kind == Kind::Element && !isElement)
    return address(inner, space);
  if ((inner.kind != Kind::Name && inner.kind != Kind::Integer) || inner.prefix != 0)
    throw invalidInput("an address is a register or a variable, a constant, or their sum");

  const Operand& named = isElement ? operand : inner;
  const Variable* variable = named.name.empty() ? nullptr : routine_.findVariable(named.name);
  if (!named.name.empty() && variable == nullptr)
    throw undeclared(named);
  const bool isMemory = variable != nullptr && variable->space != Space::Register;
  if (isMemory ? (space != Space::Generic && space != variable->space) || !named.component.empty() : isElement)
    throw invalidInput("{} is not a variable of this state space", named.name);

  const std::optional<uint64_t> parameter = isMemory ? routine_.kernelParameterOffset(*variable) : std::nullopt;
  Address result{isMemory ? variable->space : space};
  if (result.space == Space::Parameter) {
    const bool isOfKernel = isMemory ? parameter.has_value() : routine().isKernel || instruction_.has("param::entry");
    result.space = isOfKernel ? Space::Constant : Space::Local;
  } else if (result.space == Space::Generic && !routine_.mayPointIntoWindow(named.name)) {
    result.space = Space::Global;
  }

  const Type type = hasShortAddresses(result.space) ? Type::U32 : Type::U64;
  const uint64_t stride = isElement ? variable->vectorLength * bytesOf(variable->type) : 1;
  const auto offset = static_cast<int64_t>(inner.bits * stride + parameter.value_or(0));
  const auto indexIn = [&](const Operand& name) {
    Value value = registerValue(name, Type::B32, Fit::OrWider);
    value.type = type;
    return input(value);
  };
  result.base = parameter  ? "kernelParameters()"
                : isMemory ? addressIn(*variable, type)
                : variable ? indexIn(inner)
                           : "0u";
  if (isElement && inner.kind == Kind::Name)
    result.base += fmt::format(" + {} * {}", indexIn(inner), stride);
  if (variable == nullptr || offset != static_cast<int32_t>(offset))
    result.base += " + " + source({.kind = Kind::Integer, .bits = static_cast<uint64_t>(offset)}, type);
  else if (offset != 0)
    result.offset = input({Value::Kind::Constant, Type::S32, static_cast<uint32_t>(offset)});
  return result;
}

std::string Operation::handle(const Operand& operand) {
  const Variable* variable = operand.kind == Kind::Name ? routine_.findVariable(operand.name) : nullptr;
  if (variable == nullptr || !variable->isOpaque)
    return source(operand, Type::U64);
  return fmt::format("load<U64>({})",
                     address({.kind = Kind::Address, .elements = {operand}}, Space::Generic).pointer());
}

Value Operation::destination(const Operand& operand, Type type, Fit fit) {
  if (operand.kind == Kind::Sink)
    return {Value::Kind::Discarded, type};
  if (operand.kind == Kind::Name && (operand.prefix != 0 || operand.bits != 0))
    throw invalidInput("a destination must be a register alone");
  return registerValue(operand, type, fit);
}

std::vector<Value> Operation::destinations(const Operand& operand, Type type, size_t count, Fit fit) {
  std::vector<Value> values;
  for (const Operand& element : elementsOf(operand, count))
    values.push_back(destination(element, type, fit));
  return values;
}

std::pair<const Operand&, Value> Operation::splitPredicate(const Operand& operand) {
  if (operand.kind != Kind::Pair)
    return {operand, {Value::Kind::Discarded, Type::Pred}};
  return {operand.elements[0], destination(operand.elements[1], Type::Pred)};
}

} // namespace drywave::ptx
