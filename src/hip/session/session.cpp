#include "hip/session/session.h"

#include "support/descriptor.h"
#include "support/text.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cstdio>

namespace drywave::hip {

void Session::create(const std::string& path) { writeFile(path, Bytes(sizeof(Counters))); }

Session::Session(std::string path) : path_(std::move(path)) {
  const Descriptor file(open(path_.c_str(), O_RDWR | O_CLOEXEC));
  if (!file || lseek(file.get(), 0, SEEK_END) < static_cast<off_t>(sizeof(Counters))) {
    path_.clear();
    return;
  }
  if (void* shared = mmap(nullptr, sizeof(Counters), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
      shared != MAP_FAILED)
    counters_ = static_cast<Counters*>(shared);
}

Session::~Session() {
  if (counters_ != &unshared_)
    munmap(counters_, sizeof(Counters));
}

void Session::add(const Incident& incident) const {
  if (path_.empty())
    return;
  // Opened anew each time, because programs close descriptors that they do not know.
  const Descriptor file(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  const std::string record = static_cast<char>(incident.kind) + incident.text + '\0';
  if (file && write(file.get(), record.data(), record.size()) != std::ssize(record))
    std::perror("drywave: cannot report to the launcher");
}

std::vector<Incident> Session::incidents() const {
  std::vector<Incident> incidents;
  for (const std::string& record : split(readTextFile(path_).substr(sizeof(Counters)), '\0'))
    if (!record.empty())
      incidents.push_back({static_cast<Incident::Kind>(record.front()), record.substr(1)});
  return incidents;
}

} // namespace drywave::hip
