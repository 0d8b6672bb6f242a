// Builds the concordance of a text, and ranks its words.
struct Entry {
    let word: String
    var lines: [Int]
    var spread: Int { Set(lines.map { $0 / 50 }).count }
}

protocol Normaliser { func normalised(_ word: Substring) -> String }

struct Folding: Normaliser {
    func normalised(_ word: Substring) -> String { word.lowercased().filter { $0.isLetter } }
}

final class Concordance {
    private(set) var entries: [Entry] = []
    let normaliser: Normaliser

    init(normaliser: Normaliser) { self.normaliser = normaliser }

    @inline(never) func add(_ word: String, line: Int) {
        if let index = entries.firstIndex(where: { $0.word == word }) {
            entries[index].lines.append(line)
        } else {
            entries.append(Entry(word: word, lines: [line]))
        }
    }

    @inline(never) func read(_ text: String, line: Int) {
        for word in text.split(separator: " ") { add(normaliser.normalised(word), line: line) }
    }

    @inline(never) func ranked() -> [Entry] { entries.sorted { $0.spread > $1.spread } }
}

let concordance = Concordance(normaliser: Folding())
var number = 0
while let line = readLine() {
    number += 1
    concordance.read(line, line: number)
}
for entry in concordance.ranked().prefix(5) { print(entry.word, entry.lines.count) }
