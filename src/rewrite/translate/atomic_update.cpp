#include "rewrite/translate/atomic_update.h"

#include "rewrite/translate/small_floats.h"

namespace drywave::rewrite {

Value updateAtomically(Expansion& x, const BufferEmitter& access,
                       const std::function<Value(const Value& old)>& formula) {
  const isa::Registers exchanged = x.patch().vgprs(2), lanes = x.patch().laneMask();
  const std::string again = x.patch().newLabel();
  Value old = x.temporary();
  access("buffer_load_dword", old.place, "");
  x.emit("s_mov_b64 {}, exec", lanes);
  x.place(again);
  x.write(part(exchanged, 0), formula(old));
  x.write(part(exchanged, 1), old);
  access("buffer_atomic_cmpswap", exchanged, " sc0");
  const isa::Registers failed = x.lanesWhere({"ne_u32", x.read(exchanged), old});
  x.write(old.place, x.read(exchanged));
  x.emit("s_mov_b64 exec, {}\ns_cbranch_execnz {}\ns_mov_b64 exec, {}", failed, again, lanes);
  return old;
}

Value addBfloats(Expansion& x, const Value& a, const Value& b) {
  const Value low = x.compute("v_add_f32", a << 16, b << 16);
  return packBfloats(x, low, x.compute("v_add_f32", a & 0xffff'0000, b & 0xffff'0000));
}

} // namespace drywave::rewrite
