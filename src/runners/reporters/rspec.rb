# An RSpec formatter that writes a JUnit report, which RSpec cannot do without a further gem.
class TddAuditFormatter
  RSpec::Core::Formatters.register self, :dump_summary

  CHILDREN = { passed: "", failed: "<failure/>", pending: "<skipped/>" }.freeze

  def initialize(output)
    @output = output
  end

  def dump_summary(summary)
    @output.puts "<testsuite>", summary.examples.map { |example| test_case(example) }, "</testsuite>"
  end

  private

  def test_case(example)
    facts = {
      name: example.description,
      classname: example.example_group.metadata[:full_description],
      file: example.metadata[:absolute_file_path],
      line: example.metadata[:line_number]
    }
    attributes = facts.map { |key, value| "#{key}=#{value.to_s.scrub.encode("UTF-8", xml: :attr, undef: :replace)}" }
    "<testcase #{attributes.join(" ")}>#{CHILDREN.fetch(example.execution_result.status, "<skipped/>")}</testcase>"
  end
end
