# An ExUnit formatter that writes a JUnit report, which ExUnit cannot do without a further package.
defmodule TddAuditFormatter do
  use GenServer

  def init(_options), do: {:ok, []}

  def handle_cast({:test_finished, test}, cases), do: {:noreply, [test_case(test) | cases]}

  def handle_cast(event, cases) when elem(event, 0) == :suite_finished do
    File.write!(System.fetch_env!("TDD_AUDIT_REPORT"), ["<testsuite>", cases, "</testsuite>"])
    {:noreply, cases}
  end

  def handle_cast(_event, cases), do: {:noreply, cases}

  defp test_case(test) do
    facts = [name: test.name, classname: test.module, file: test.tags.file, line: test.tags.line]
    attributes = for {key, value} <- facts, do: ~s( #{key}="#{escape(value)}")
    "<testcase#{attributes}>#{child(test.state)}</testcase>\n"
  end

  defp child(nil), do: ""
  defp child({kind, _}) when kind in [:skipped, :excluded], do: "<skipped/>"
  defp child(_), do: "<failure/>"

  defp escape(value), do: String.replace(to_string(value), ["&", "<", "\""], fn <<code>> -> "&##{code};" end)
end
