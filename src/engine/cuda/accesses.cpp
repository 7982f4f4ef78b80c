// An access that is out of bounds or misaligned destroys a CUDA context, and AMD's GPUs allow misaligned ones. So each
// batch is checked first, and the whole warp then takes one of three paths:
//
//     wide      everything is in bounds and has its natural alignment
//     narrow    the same, but in dwords
//     general   calls that look up each address, and that cope with any alignment and with partial room
//
// Accesses that differ by a constant form a *cluster*, which needs one check.

#include "engine/cuda/backend.h"
#include "ir/atomic.h"

#include <llvm/IR/PatternMatch.h>

namespace drywave::engine::cuda {
namespace {

using ir::Op, ir::Space;
using lane::Transfer, lane::Values;
using llvm::Value;

/// One lane's part in a transfer.
struct Part {
  Transfer* transfer = nullptr;
  uint8_t lane = 0;
  int64_t offset = 0; ///< From its cluster's `address`.
  Value* pointer = nullptr;
  // On the wide and on the narrow path.
  std::array<Value*, 2> proceeds{};
  std::array<unsigned, 2> alignments{};

  Transfer::Lane& own() const { return transfer->lanes[lane]; }
  unsigned bytes() const { return transfer->access().bytes; }
  bool writes() const { return transfer->node->op != Op::Load; }
  Site site(Site::Reason reason) const { return {transfer->value, reason, transfer->space, lane}; }
};

struct Cluster {
  Value* address = nullptr;
  llvm::SmallVector<Part, 4> parts;
};

struct Located {
  Value *pointer, *holds;
};

class CheckedBatch {
public:
  explicit CheckedBatch(Backend& backend)
      : backend_(backend), builder_(backend.builder), unfit_{builder_.getFalse(), builder_.getFalse()} {}

  void add(Transfer& transfer, uint8_t lane) {
    Part part{&transfer, lane};
    Transfer::Lane& own = part.own();
    if (readsArguments(part))
      return;
    own.results = zeroResults(builder_, transfer);
    if (own.active == builder_.getFalse() || (transfer.space == Space::Lds && backend_.settings.ldsBytes == 0))
      return;
    if (transfer.space == Space::Scratch && backend_.settings.scratchBytes == 0)
      return backend_.giveUpIf(own.active, part.site(Site::Reason::Outside), own.address);
    if (transfer.node->op == Op::Atomic)
      return modify(part);

    using namespace llvm::PatternMatch;
    Value *address = own.address, *rest = nullptr;
    if (const llvm::APInt* offset = nullptr;
        match(address, m_Add(m_Value(rest), m_APInt(offset))) && offset->isSignedIntN(24)) {
      address = rest;
      part.offset = offset->getSExtValue();
    }
    auto* cluster = llvm::find_if(clusters_, [&](const Cluster& known) {
      const Part& first = known.parts.front();
      return known.address == address && first.transfer->space == transfer.space && first.own().active == own.active &&
             first.own().room == nullptr && own.room == nullptr &&
             (first.lane == lane || transfer.space != Space::Scratch);
    });
    (cluster != clusters_.end() ? *cluster : clusters_.emplace_back(address)).parts.push_back(part);
  }

  void emit() {
    for (Cluster& cluster : clusters_)
      check(cluster);
    auto path = [&](unsigned number, llvm::function_ref<Values()> otherwise) {
      auto direct = [&](const Part& part) {
        return accessIf(builder_, part.proceeds[number], *part.transfer, part.own(), part.pointer,
                        part.alignments[number]);
      };
      return lane::choose(
          builder_, builder_.CreateNot(backend_.any(unfit_[number])), [&] { return forAll(direct); }, otherwise, true);
    };
    auto general = [&] { return forAll([&](const Part& part) { return generally(part); }); };
    const Values results = hasWide_ ? path(0, [&] { return path(1, general); }) : path(1, general);

    const auto* next = results.begin();
    for (const Cluster& cluster : clusters_)
      for (const Part& part : cluster.parts)
        for (Value*& result : part.own().results)
          result = *next++;
  }

private:
  Values forAll(llvm::function_ref<Values(const Part&)> access) {
    Values results;
    for (const Cluster& cluster : clusters_)
      for (const Part& part : cluster.parts)
        results.append(access(part));
    return results;
  }

  bool readsArguments(const Part& part) {
    Transfer::Lane& own = part.own();
    const auto* address = llvm::dyn_cast<llvm::ConstantInt>(own.address);
    const uint64_t offset = address != nullptr ? address->getZExtValue() - argumentBlockAddress : ~0ULL;
    const unsigned unit = std::min(part.bytes(), 4U);
    if (part.writes() || own.room != nullptr || offset > sizeof(Parameters::arguments) - part.bytes() ||
        offset % unit != 0)
      return false;
    for (uint64_t at = offset; at < offset + part.bytes(); at += unit) {
      Value* bits = builder_.CreateLShr(backend_.parameter(offsetof(Parameters, arguments) + at), at % 8 * 8);
      own.results.push_back(
          builder_.CreateZExt(builder_.CreateTrunc(bits, builder_.getIntNTy(8 * unit)), builder_.getInt32Ty()));
    }
    return true;
  }

  Value* isMisaligned(Value* address, unsigned alignment) {
    return alignment == 1 ? builder_.getFalse() : builder_.CreateIsNotNull(builder_.CreateAnd(address, alignment - 1));
  }

  void check(Cluster& cluster) {
    int64_t begin = INT64_MAX, end = INT64_MIN;
    for (const Part& part : cluster.parts) {
      begin = std::min(begin, part.offset);
      end = std::max(end, part.offset + part.bytes());
    }
    Value* start = builder_.CreateAdd(cluster.address, llvm::ConstantInt::getSigned(cluster.address->getType(), begin));
    const Part& first = cluster.parts.front();
    const Located located = guess(first, start, end - begin);

    Value *proceeds = first.own().active, *roomy = builder_.getTrue();
    if (Value* room = first.own().room) {
      proceeds =
          builder_.CreateAnd(proceeds, builder_.CreateICmpUGE(room, builder_.getInt32(std::min(first.bytes(), 4U))));
      roomy = builder_.CreateICmpUGE(room, builder_.getInt32(first.bytes()));
    }
    for (Part& part : cluster.parts) {
      part.pointer = builder_.CreatePtrAdd(located.pointer, builder_.getInt32(part.offset - begin));
      const unsigned natural = llvm::MinAlign(llvm::MinAlign(part.bytes(), 16), part.offset - begin);
      part.alignments = {natural, std::min(natural, 4U)};
      hasWide_ |= natural > 4;
    }
    for (const unsigned path : {0U, 1U}) {
      // An aligned access to LDS is wholly inside or wholly outside, so a condition does instead of another path.
      const bool skipsOutside =
          first.transfer->space == Space::Lds &&
          llvm::all_of(cluster.parts, [&](const Part& part) { return part.alignments[path] == part.bytes(); });
      unsigned alignment = 1;
      for (Part& part : cluster.parts) {
        alignment = std::max(alignment, part.alignments[path]);
        part.proceeds[path] =
            skipsOutside ? builder_.CreateAnd(proceeds, guess(part, part.own().address, part.bytes()).holds) : proceeds;
      }
      Value* fits = skipsOutside ? roomy : builder_.CreateAnd(roomy, located.holds);
      Value* fails = builder_.CreateOr(builder_.CreateNot(fits), isMisaligned(start, alignment));
      unfit_[path] = builder_.CreateOr(unfit_[path], builder_.CreateAnd(proceeds, fails));
    }
  }

  uint32_t sizeOf(Space space) const {
    return space == Space::Lds ? backend_.settings.ldsBytes : backend_.settings.scratchBytes;
  }

  Value* pointerToOwn(const Part& part, Value* address) {
    if (part.transfer->space == Space::Lds)
      return builder_.CreatePtrAdd(backend_.lds, address);
    Value* start = builder_.getInt32(part.lane * llvm::alignTo(backend_.settings.scratchBytes, 16));
    return builder_.CreatePtrAdd(backend_.scratch, builder_.CreateAdd(address, start));
  }

  /// Outside global memory the guess is certain.
  Located guess(const Part& part, Value* address, uint32_t bytes) {
    if (const Space space = part.transfer->space; space != Space::Global)
      return {pointerToOwn(part, address),
              builder_.CreateICmpULT(address, builder_.getInt32(std::max(sizeOf(space) + 1, bytes) - bytes))};
    const std::optional<uint32_t> origin = backend_.origins[part.transfer->value];
    if (!origin)
      return search(part, address, builder_.getInt32(bytes));
    const Guess wanted{*origin, bytes, part.writes()};
    const size_t number = llvm::find(backend_.guesses, wanted) - backend_.guesses.begin();
    if (number == std::tuple_size_v<decltype(Parameters::answers)>)
      return search(part, address, builder_.getInt32(bytes));
    if (number == backend_.guesses.size())
      backend_.guesses.push_back(wanted);

    auto answer = [&](size_t member) {
      return backend_.parameter(offsetof(Parameters, answers) + number * sizeof(Answer) + member);
    };
    Value* onCard = shifted(address, answer(offsetof(Answer, shift)));
    Value* holds = builder_.CreateAnd(builder_.CreateICmpUGE(onCard, answer(offsetof(Answer, begin))),
                                      builder_.CreateICmpULT(onCard, answer(offsetof(Answer, end))));
    return {globalPointer(onCard), backend_.settings.checksBounds != 0 ? holds : builder_.getTrue()};
  }

  /// Adds to the first term of a sum, which is the one that the lanes share and that changes least.
  Value* shifted(Value* address, Value* shift, unsigned depth = 3) {
    auto* sum = llvm::dyn_cast<llvm::BinaryOperator>(address);
    if (depth == 0 || sum == nullptr || sum->getOpcode() != llvm::Instruction::Add)
      return builder_.CreateAdd(address, shift);
    return builder_.CreateAdd(shifted(sum->getOperand(0), shift, depth - 1), sum->getOperand(1));
  }

  Located search(const Part& part, Value* address, Value* bytes) {
    Value* found = backend_.call(
        "locate", {backend_.parameter(offsetof(Parameters, control)), address, bytes, builder_.getInt1(part.writes())});
    return {globalPointer(found), builder_.CreateIsNotNull(found)};
  }

  Value* globalPointer(Value* address) { return builder_.CreateIntToPtr(address, builder_.getPtrTy(globalSpace)); }

  /// What is left of `bytes` where there is only `room`: whole dwords.
  Value* limited(Value* bytes, Value* room) {
    return builder_.CreateSelect(builder_.CreateICmpUGE(room, bytes), bytes, builder_.CreateAnd(room, ~3U));
  }

  Value* minus(Value* a, Value* b) { return builder_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, a, b); }

  Values generally(const Part& part) {
    const Transfer::Lane& own = part.own();
    const Space space = part.transfer->space;
    Value* bytes = builder_.CreateSelect(own.active, builder_.getInt32(part.bytes()), builder_.getInt32(0));
    if (own.room != nullptr)
      bytes = limited(bytes, own.room);
    const Located located =
        space == Space::Global ? search(part, own.address, bytes) : guess(part, own.address, part.bytes());
    if (space == Space::Lds)
      bytes = limited(bytes, minus(builder_.getInt32(sizeOf(space)), own.address));
    else
      backend_.giveUpIf(builder_.CreateAnd(builder_.CreateIsNotNull(bytes), builder_.CreateNot(located.holds)),
                        part.site(Site::Reason::Outside), own.address);

    Value* pointer = builder_.CreateAddrSpaceCast(located.pointer, builder_.getPtrTy());
    auto dword = [&](unsigned i) {
      return i < own.data.size() ? builder_.CreateZExt(own.data[i], builder_.getInt64Ty()) : builder_.getInt64(0);
    };
    Values results;
    for (unsigned i = 0; 4 * i < part.bytes(); i += 2) {
      Value* position = builder_.getInt32(4 * i);
      Value* count =
          builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, minus(bytes, position), builder_.getInt32(8));
      Value* low = dword(i);
      Value* data = builder_.CreateOr(low, builder_.CreateShl(dword(i + 1), 32));
      Value* pair = backend_.call(
          "move", {builder_.CreatePtrAdd(pointer, position), count, builder_.getInt1(part.writes()), data});
      for (const unsigned shift : {0U, 32U})
        results.push_back(builder_.CreateTrunc(builder_.CreateLShr(pair, shift), builder_.getInt32Ty()));
    }
    results.resize(own.results.size());
    return results;
  }

  void modify(const Part& part) {
    Transfer::Lane& own = part.own();
    const Space space = part.transfer->space;
    Located located = guess(part, own.address, part.bytes());
    Value* misaligned = builder_.CreateAnd(own.active, isMisaligned(own.address, part.bytes()));
    auto isOutside = [&] { return builder_.CreateAnd(own.active, builder_.CreateNot(located.holds)); };
    auto lookAgain = [&] {
      backend_.giveUpIf(misaligned, part.site(Site::Reason::Misaligned), own.address);
      if (space == Space::Global)
        located = search(part, own.address, builder_.getInt32(part.bytes()));
      if (space != Space::Lds)
        backend_.giveUpIf(isOutside(), part.site(Site::Reason::Outside), own.address);
      return Values{located.pointer};
    };
    Value* doubtful = space == Space::Lds ? misaligned : builder_.CreateOr(misaligned, isOutside());
    Value* proceeds = space == Space::Lds ? builder_.CreateAnd(own.active, located.holds) : own.active;
    Value* pointer = lane::choose(
        builder_, builder_.CreateNot(backend_.any(doubtful)), [&] { return Values{located.pointer}; }, lookAgain,
        true)[0];

    auto plainly = [&] { return accessIf(builder_, proceeds, *part.transfer, own, pointer, part.bytes()); };
    if (space != Space::Global || part.transfer->access().atomic != ir::AtomicOp::FloatAdd || part.bytes() != 4) {
      own.results = plainly();
      return;
    }
    Value* addend = builder_.CreateBitCast(own.data[0], builder_.getFloatTy());
    Value* isTiny = builder_.CreateFCmpOLT(builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, addend),
                                           llvm::ConstantFP::get(addend->getType(), 0x1p-100));
    own.results = lane::choose(
        builder_, builder_.CreateNot(builder_.CreateAnd(proceeds, isTiny)), plainly,
        [&] { return Values{backend_.call("addTiny", {pointer, addend})}; }, true);
  }

  Backend& backend_;
  lane::Builder& builder_;
  llvm::SmallVector<Cluster> clusters_;
  std::array<Value*, 2> unfit_; ///< For the wide and for the narrow path.
  bool hasWide_ = false;
};

} // namespace

void Backend::transfer(llvm::MutableArrayRef<Transfer> batch) {
  CheckedBatch checked(*this);
  for (Transfer& transfer : batch)
    for (size_t lane = 0; lane < transfer.lanes.size(); ++lane)
      checked.add(transfer, lane);
  checked.emit();
}

} // namespace drywave::engine::cuda
