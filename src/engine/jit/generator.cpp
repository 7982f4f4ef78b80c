#include "engine/jit/generator.h"

#include "engine/jit/channel.h"
#include "engine/jit/linker.h"
#include "engine/jit/orphan.h"
#include "support/background.h"
#include "support/build_id.h"
#include "support/descriptor.h"
#include "support/file.h"
#include "support/fork.h"
#include "support/hash.h"
#include "support/installation.h"

#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <list>

namespace drywave::engine::jit {
namespace {

/// One life of the generator's process.
class Connection {
public:
  explicit Connection(const std::string& program) : log_(memfd_create("drywave-jit", MFD_CLOEXEC)) {
    std::array<int, 2> ends{};
    if (!log_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw invalidInput("cannot start the code generator: {}", std::generic_category().message(errno));
    socket_ = Descriptor(ends[0]);
    const Descriptor theirs(ends[1]);
    startOrphan({program, std::to_string(getpid())}, {theirs.get(), log_.get(), log_.get()});
  }

  std::optional<std::vector<Bytes>> ask(const Request& request) {
    if (!sendFields(socket_.get(),
                    {asBytes(request.key), asBytes(request.processor), asBytes(request.features), request.region}))
      return std::nullopt;
    return receiveFields(socket_.get(), 2);
  }

  /// The start of what it has printed.
  std::string lastWords() const {
    std::string text(2000, '\0');
    text.resize(std::max<ssize_t>(pread(log_.get(), text.data(), text.size(), 0), 0));
    return text.substr(0, text.find_last_not_of('\n') + 1);
  }

private:
  Descriptor log_, socket_;
};

class Generator {
public:
  Request requestFor(Bytes region, const codegen::Cpu& cpu) const {
    std::string key = Hasher().add(build_).add(cpu.name).add(cpu.features).add(region).digest();
    return {std::move(region), std::move(key), cpu.name, cpu.features};
  }
  const codegen::Cpu& host() const { return cpu_; }

  std::shared_future<Bytes> submit(const Request& request) {
    const std::lock_guard lock(mutex_);
    if (const auto job = findJob(request.key); job != jobs_.end())
      return job->object;
    if (jobs_.empty())
      runInBackground([this] { serveJobs(); });
    return jobs_.emplace_back(request).object;
  }

  void hurry(const std::string& key) {
    const std::lock_guard lock(mutex_);
    if (const auto job = findJob(key); job != jobs_.end() && job != jobs_.begin())
      jobs_.splice(std::next(jobs_.begin()), jobs_, job);
  }

private:
  struct Job {
    explicit Job(Request request) : request(std::move(request)) {}

    Request request;
    std::promise<Bytes> promise;
    std::shared_future<Bytes> object = promise.get_future();
  };

  std::list<Job>::iterator findJob(const std::string& key) {
    return std::ranges::find_if(jobs_, [&](const Job& job) { return job.request.key == key; });
  }

  void serveJobs() {
    for (std::unique_lock lock(mutex_); !jobs_.empty(); jobs_.pop_front()) {
      Job& job = jobs_.front();
      lock.unlock();
      try {
        job.promise.set_value(fetch(job.request));
      } catch (...) {
        job.promise.set_exception(std::current_exception());
      }
      lock.lock();
    }
  }

  Bytes fetch(const Request& request) {
    // A process that has been idle may have been killed meanwhile, so only a new one's death is the region's fault.
    std::optional<std::vector<Bytes>> reply = connection_ ? connection_->ask(request) : std::nullopt;
    if (!reply)
      reply = connection_.emplace(program_).ask(request);
    if (!reply) {
      const std::string words = connection_->lastWords();
      connection_.reset();
      throw unsupported("the code generator died{}{}", words.empty() ? "" : ": ", words);
    }
    if (!reply->front().empty())
      throw unsupported("the code generator failed: {}", asText(reply->front()));
    return std::move(reply->back());
  }

  const std::string program_ = installation::libraryFile("drywave-jit");
  const std::string build_ = buildIdOf(program_);
  const codegen::Cpu cpu_ = targetCpu();

  std::mutex mutex_;
  std::list<Job> jobs_; ///< The first is being served.
  std::optional<Connection> connection_;
};

} // namespace

Request makeRequest(Bytes serialisedRegion) {
  const Generator& generator = perProcess<Generator>();
  return generator.requestFor(std::move(serialisedRegion), generator.host());
}

Request makeCudaRequest(Bytes serialisedRegion, ByteView settings) {
  return perProcess<Generator>().requestFor(std::move(serialisedRegion),
                                            {std::string(cudaProcessor), std::string(asText(settings))});
}

std::shared_future<Bytes> generate(const Request& request) { return perProcess<Generator>().submit(request); }

void hurry(const std::string& key) { perProcess<Generator>().hurry(key); }

} // namespace drywave::engine::jit
