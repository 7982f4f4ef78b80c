// A kernel for each way in which a case gives its input. Blocks have 4 threads.
#define KERNEL extern "C" __attribute__((global)) void

static __attribute__((device)) unsigned id() {
  return __builtin_amdgcn_workgroup_id_x() * 4 + __builtin_amdgcn_workitem_id_x();
}

KERNEL add(const int* in, int* out, int amount) { out[id()] = in[id()] + amount; }

struct Job {
  char sign;
  const int* in;
  struct {
    short scale;
    int* out;
  } inner;
  float offsets[2];
};

KERNEL perform(Job job) { job.inner.out[id()] = job.sign * job.in[id()] * job.inner.scale + job.offsets[id() % 2]; }

__attribute__((constant)) int table[4];
__attribute__((device)) const int* source;
namespace stats {
__attribute__((device)) int total;
}

KERNEL tally() { __atomic_fetch_add(&stats::total, table[id()] * source[id()], __ATOMIC_RELAXED); }

KERNEL sign(int* out, int width) {
  const int block = __builtin_amdgcn_workgroup_id_y() * width + __builtin_amdgcn_workgroup_id_x();
  out[block] = block;
}

KERNEL spin(volatile int* flag) {
  while (*flag == 0) {
  }
}
