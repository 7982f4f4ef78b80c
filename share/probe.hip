// What `drywave instrument` compiles around a probe's source.
#include DRYWAVE_PROBE_SOURCE

namespace drywave_probe_detail {

template <typename... Parameters>
__attribute__((device)) void call(void (&probe)(Parameters...), unsigned site, unsigned long long exec,
                                  unsigned long long address) {
  static_assert(sizeof...(Parameters) <= 3, "a probe takes at most the site, EXEC and an address");
  if constexpr (sizeof...(Parameters) == 0)
    probe();
  else if constexpr (sizeof...(Parameters) == 1)
    probe(site);
  else if constexpr (sizeof...(Parameters) == 2)
    probe(site, exec);
  else
    probe(site, exec, address);
}

} // namespace drywave_probe_detail

extern "C" __attribute__((device, noinline, used)) void drywave_probe(unsigned site, unsigned long long exec,
                                                                      unsigned long long address) {
  drywave_probe_detail::call(DRYWAVE_PROBE, site, exec, address);
}

// Its descriptor tells how much stack the probe needs.
extern "C" __attribute__((global)) void drywave_probe_caller(unsigned site, unsigned long long exec,
                                                             unsigned long long address) {
  drywave_probe(site, exec, address);
}
