// Four workers turn a list of languages into lines of a catalogue. They hold a lock for longer than they need to.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading.Tasks;

namespace Languages;

record Language(string Code, string Name);

class Catalogue
{
    readonly List<string> lines = new();

    public void Add(Language language)
    {
        lock (lines)
        {
            string line = Describe(language);
            if (!lines.Contains(line)) lines.Add(line);
        }
    }

    static string Describe(Language language) => $"{language.Code}: {language.Name.ToUpperInvariant()}";

    public string Print()
    {
        string page = "";
        foreach (string line in lines.Take(3000)) page += line + "\n";
        return page;
    }
}

static class Program
{
    static string[] ValuesOf(string key, string[] lines) =>
        lines.Where(line => line.Contains($"\"{key}\"")).Select(line => line.Split('"')[3]).ToArray();

    static Language[] Load(string path)
    {
        string[] lines = File.ReadAllLines(path);
        return ValuesOf("alpha_3", lines).Zip(ValuesOf("name", lines), (code, name) => new Language(code, name)).ToArray();
    }

    static async Task Main(string[] words)
    {
        Language[] languages = Load(words[0]);
        var catalogue = new Catalogue();
        await Task.WhenAll(Enumerable.Range(0, 4).Select(worker => Task.Run(() => Array.ForEach(languages, catalogue.Add))));
        Console.WriteLine(catalogue.Print().Length);
    }
}
