// Converts the iso-codes list of languages from JSON to TOML, reads the TOML back and prints it as a table.

#define FMT_HEADER_ONLY
#include <fmt/format.h>
#include <rapidjson/document.h>
#include <rapidjson/istreamwrapper.h>
#include <toml++/toml.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace catalog {

struct Language {
    std::string code;
    std::string name;
    std::string type;
};

std::vector<Language> read_json(std::istream& input) {
    rapidjson::IStreamWrapper stream(input);
    rapidjson::Document document;
    if (document.ParseStream(stream).HasParseError()) throw std::runtime_error("the input is not JSON");

    std::vector<Language> languages;
    for (const auto& entry : document["639-3"].GetArray()) {
        languages.push_back({entry["alpha_3"].GetString(), entry["name"].GetString(), entry["type"].GetString()});
    }
    return languages;
}

std::string write_toml(const std::vector<Language>& languages) {
    toml::table root;
    for (const auto& language : languages) {
        root.insert(language.code, toml::table{{"name", language.name}, {"type", language.type}});
    }
    std::ostringstream text;
    text << root;
    return text.str();
}

std::vector<Language> read_toml(std::string_view text) {
    const toml::table root = toml::parse(text);
    std::vector<Language> languages;
    for (const auto& [code, node] : root) {
        const toml::table& entry = *node.as_table();
        languages.push_back({std::string(code.str()), entry["name"].value_or(""), entry["type"].value_or("")});
    }
    return languages;
}

void print_table(std::vector<Language> languages) {
    std::sort(languages.begin(), languages.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
    int row = 0;
    for (const auto& language : languages) {
        fmt::print("{:>5} | {:<60} | {:^5} | {}\n", ++row, language.name, language.code, language.type);
    }
}

}  // namespace catalog

int main(int argc, char** argv) {
    if (argc != 2) {
        fmt::print(stderr, "usage: convert iso_639-3.json\n");
        return 2;
    }
    std::ifstream input(argv[1]);
    const std::string text = catalog::write_toml(catalog::read_json(input));
    catalog::print_table(catalog::read_toml(text));
}
