# Loads the test files among its arguments, and has Minitest or test-unit write a JUnit report.
module TddAuditReport
  CASES = []

  def self.add(name, class_name, location, child)
    file, line = location
    facts = { name: name, classname: class_name, file: file, line: line }.compact
    attributes = facts.map { |key, value| "#{key}=#{value.to_s.scrub.encode("UTF-8", xml: :attr, undef: :replace)}" }
    CASES << "<testcase #{attributes.join(" ")}>#{child}</testcase>"
  end

  module ForMinitest
    def record(result)
      child = result.passed? ? "" : "<failure/>"
      child = "<skipped/>" if result.skipped?
      TddAuditReport.add(result.name, result.klass, result.source_location, child)
      super
    end
  end

  module ForTestUnit
    def run(result, *, **)
      faults_before = result.faults.size
      super
    ensure
      faults = result.faults.drop(faults_before).grep_v(Test::Unit::Notification)
      is_skipped = faults.all? { |fault| fault.is_a?(Test::Unit::Omission) || fault.is_a?(Test::Unit::Pending) }
      child = is_skipped ? "<skipped/>" : "<failure/>"
      location = method(method_name).source_location
      TddAuditReport.add(method_name.to_s.delete_prefix("test: "), self.class.name, location, faults.empty? ? "" : child)
    end
  end
end

report = ENV.fetch("TDD_AUDIT_REPORT")
process = Process.pid
# The first to be registered runs last, once the tests are done. A test may fork.
at_exit { File.write(report, "<testsuite>#{TddAuditReport::CASES.join("\n")}</testsuite>") if Process.pid == process }

files, options = ARGV.partition { |argument| argument.end_with?(".rb") }
ARGV.replace(options)
files.each { |file| require file }

if defined?(Test::Unit::AutoRunner)
  Test::Unit::TestCase.prepend(TddAuditReport::ForTestUnit)
else
  require "minitest/autorun"
  Minitest::CompositeReporter.prepend(TddAuditReport::ForMinitest)
end
