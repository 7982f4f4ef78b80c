// Every device can reach every other, in one hop.
#include "hip/api/call.h"

namespace drywave::hip {
namespace {

void checkPair(Runtime& runtime, int one, int other) {
  require(one != other && runtime.gpus.has(one) && runtime.gpus.has(other), Status::InvalidDevice);
}

Status setPeerAccess(int peer, bool enabled, Status unchanged) {
  return call([&](Runtime& runtime) {
    checkPair(runtime, runtime.gpu().ordinal, peer);
    if (!enabled)
      runtime.synchronize(runtime.gpu());
    require(runtime.allocations.setPeerAccess(runtime.gpu(), runtime.gpus[peer], enabled), unchanged);
  });
}

} // namespace

extern "C" {

/// A device is not its own peer.
Status hipDeviceCanAccessPeer(int* can, int ordinal, int peer) {
  return query([&](Runtime& runtime) {
    int& place = required(can);
    place = &runtime.gpus[ordinal] != &runtime.gpus[peer];
  });
}

Status hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  return flags == 0 ? setPeerAccess(peer, true, Status::PeerAccessAlreadyEnabled) : endCall(Status::InvalidValue);
}

Status hipDeviceDisablePeerAccess(int peer) { return setPeerAccess(peer, false, Status::PeerAccessNotEnabled); }

Status hipDeviceGetP2PAttribute(int* value, unsigned attribute, int from, int to) {
  return query([&](Runtime& runtime) {
    constexpr unsigned performanceRank = 0, lastAttribute = 3;
    require(value != nullptr);
    checkPair(runtime, from, to);
    require(attribute <= lastAttribute);
    *value = attribute != performanceRank;
  });
}

Status hipExtGetLinkTypeAndHopCount(int one, int other, uint32_t* type, uint32_t* hops) {
  return query([&](Runtime& runtime) {
    constexpr uint32_t pciExpress = 2, infinityFabric = 4;
    require(type != nullptr && hops != nullptr && one != other && std::min(one, other) >= 0);
    checkPair(runtime, one, other);
    *type = runtime.gpus[one].target().has(target::Feature::AccVgprs) ? infinityFabric : pciExpress;
    *hops = 1;
  });
}

} // extern "C"
} // namespace drywave::hip
