# Turns a list of languages into a web page and a table. It compiles a template for each language.
require "csv"
require "erb"
require "json"
require "stackprof"

class Catalogue
  ROW = "<tr><td><%= code %></td><td><%= ERB::Util.html_escape(name) %></td></tr>".freeze

  def initialize(path)
    @languages = JSON.parse(File.read(path)).fetch("639-3")
  end

  def row(code, name) = ERB.new(ROW).result(binding)
  def page = @languages.map { |language| row(language["alpha_3"], language["name"]) }.join("\n")
  def table = CSV.generate { |csv| @languages.each { |language| csv << language.values } }

  def families
    @languages.each_with_object([]) do |language, seen|
      family = language["name"].split.last
      seen << family unless seen.include?(family)
    end
  end
end

StackProf.run(mode: :wall, raw: true, out: "ruby.stackprof") do
  catalogue = Catalogue.new(ARGV[0])
  puts catalogue.page.size, catalogue.table.size, catalogue.families.size
end
