#include "ptx/translate.h"
#include "ptx_conformance/description.h"
#include "ptx_conformance/patterns.h"
#include "ptx_conformance/recording.h"
#include "support/text.h"

#include <gmock/gmock.h>

#include <set>

namespace drywave::conformance {
namespace {

using testing::HasSubstr;

/// The first word of each statement, without its label, its guard and its modifiers.
void addOpcodes(const std::string& ptx, std::set<std::string>& opcodes) {
  for (const std::string& statement : split(ptx, ';'))
    for (const std::string& word : wordsOf(statement))
      if (!word.ends_with(':') && !word.starts_with('@')) {
        opcodes.insert(word.substr(0, word.find('.')));
        break;
      }
}

TEST(ConformanceSet, CoversEveryOpcodeOfTheTranslator) {
  const Set set = Set::ofCheckout();
  std::set<std::string> covered;
  for (const std::string& group : set.groups()) {
    const Recording recording = Recording::read(set.recordingPath(group));
    EXPECT_THAT(recording.provenance(),
                AllOf(HasSubstr("gpu: NVIDIA"), HasSubstr("driver: "), HasSubstr("recorder: ptx_recorder")));
    for (const Form& form : set.read(group))
      if (form.section->module.empty() && !recording.of(form).empty())
        addOpcodes(form.body, covered);
  }
  const std::vector<std::string> opcodes = ptx::opcodes();
  ASSERT_THAT(opcodes, testing::Contains("add"));
  for (const std::string& opcode : opcodes)
    EXPECT_TRUE(covered.contains(opcode)) << "no form has the opcode " << opcode;
}

} // namespace
} // namespace drywave::conformance
