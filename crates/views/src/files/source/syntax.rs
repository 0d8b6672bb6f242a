//! Light syntax colours: comments, strings, numbers and keywords. A library of real grammars would be large, and a
//! wrong colour here changes no figure.

use profscope_protocol::TokenKind;

const C_KEYWORDS: &str = "auto bool break case catch char class const constexpr continue default delete do double else \
    enum extern false float for goto if inline int long namespace new noexcept nullptr operator private protected \
    public register return short signed sizeof static struct switch template this throw true try typedef typename \
    union unsigned using virtual void volatile while";
const JAVA_KEYWORDS: &str = "abstract boolean break byte case catch char class continue default do double else enum \
    extends false final finally float for fun if implements import instanceof int interface long new null package \
    private protected public return short static super switch synchronized this throw throws true try val var void while";
const RUST_KEYWORDS: &str = "as async await break const continue crate dyn else enum false fn for if impl in let loop \
    match mod move mut pub ref return self Self static struct super trait true type unsafe use where while";
const GO_KEYWORDS: &str = "break case chan const continue default defer else fallthrough false for func go goto if \
    import interface map nil package range return select struct switch true type var";
const JAVASCRIPT_KEYWORDS: &str = "async await break case catch class const continue default delete do else export \
    extends false finally for function if import in instanceof let new null of return static super switch this throw \
    true try typeof undefined var void while yield";
const PHP_KEYWORDS: &str = "abstract array as break case catch class const continue default do echo else elseif extends \
    false final finally fn for foreach function goto if implements instanceof match namespace new null private \
    protected public return static switch throw true try use while yield";
const PYTHON_KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";
const RUBY_KEYWORDS: &str = "and begin break case class def do else elsif end ensure false for if in module next nil not \
    or redo rescue retry return self super then true unless until when while yield";

/// A comment or a string that may go on over several lines.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct OpenSpan {
    start: &'static str,
    end: &'static str,
    kind: TokenKind,
}

const BLOCK_COMMENT: OpenSpan = OpenSpan {
    start: "/*",
    end: "*/",
    kind: TokenKind::Comment,
};

const fn long_string(quotes: &'static str) -> OpenSpan {
    OpenSpan {
        start: quotes,
        end: quotes,
        kind: TokenKind::Quoted,
    }
}

pub(super) struct Language {
    endings: &'static str,
    keywords: &'static str,
    line_comments: &'static [&'static str],
    spans: &'static [OpenSpan],
    /// If not, an apostrophe starts a single character, a lifetime or a digit group.
    has_single_quoted_strings: bool,
}

const C: Language = Language {
    endings: "c h cc cpp cxx c++ hh hpp hxx inc inl ipp tcc m mm d zig",
    keywords: C_KEYWORDS,
    line_comments: &["//"],
    spans: &[BLOCK_COMMENT],
    has_single_quoted_strings: false,
};

static LANGUAGES: [Language; 8] = [
    C,
    Language {
        endings: "java kt cs swift scala",
        keywords: JAVA_KEYWORDS,
        ..C
    },
    Language {
        endings: "rs",
        keywords: RUST_KEYWORDS,
        ..C
    },
    Language {
        endings: "go",
        keywords: GO_KEYWORDS,
        spans: &[BLOCK_COMMENT, long_string("`")],
        ..C
    },
    Language {
        endings: "js mjs cjs jsx ts tsx",
        keywords: JAVASCRIPT_KEYWORDS,
        has_single_quoted_strings: true,
        ..C
    },
    Language {
        endings: "php phtml",
        keywords: PHP_KEYWORDS,
        line_comments: &["//", "# "],
        has_single_quoted_strings: true,
        ..C
    },
    Language {
        endings: "py pyx",
        keywords: PYTHON_KEYWORDS,
        line_comments: &["#"],
        spans: &[long_string("\"\"\""), long_string("'''")],
        has_single_quoted_strings: true,
    },
    Language {
        endings: "rb",
        keywords: RUBY_KEYWORDS,
        line_comments: &["#"],
        spans: &[],
        has_single_quoted_strings: true,
    },
];

fn has_word(words: &str, word: &str) -> bool {
    words.split(' ').any(|each| each == word)
}

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        match profscope_model::names::base_name(path).rsplit_once('.') {
            Some((_, ending)) => LANGUAGES
                .iter()
                .find(|language| has_word(language.endings, &ending.to_lowercase())),
            // The headers of C++'s own library have no ending.
            None => path.contains("/include/").then_some(&LANGUAGES[0]),
        }
    }

    /// Gives each token of a line that starts within `open`, and returns what is open at its end.
    pub fn scan(
        &self,
        line: &str,
        mut open: Option<OpenSpan>,
        token: &mut dyn FnMut(TokenKind, &str),
    ) -> Option<OpenSpan> {
        let mut rest = line;
        while !rest.is_empty() {
            let (kind, length) = match open {
                Some(span) => {
                    let end = rest.find(span.end).map(|at| at + span.end.len());
                    open = open.filter(|_| end.is_none());
                    (span.kind, end.unwrap_or(rest.len()))
                }
                None => {
                    open = self
                        .spans
                        .iter()
                        .copied()
                        .find(|span| rest.starts_with(span.start));
                    open.map_or_else(
                        || self.first_token(rest),
                        |span| (span.kind, span.start.len()),
                    )
                }
            };
            token(kind, &rest[..length]);
            rest = &rest[length..];
        }
        open
    }

    fn first_token(&self, text: &str) -> (TokenKind, usize) {
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        let word = &text[..text.find(|c| !is_in_word(c)).unwrap_or(text.len())];
        match text.chars().next().unwrap_or(' ') {
            _ if self
                .line_comments
                .iter()
                .any(|start| text.starts_with(start)) =>
            {
                (TokenKind::Comment, text.len())
            }
            '0'..='9' => (TokenKind::Number, word.len()),
            first if is_in_word(first) => (
                if word.len() > 1 && has_word(self.keywords, word) {
                    TokenKind::Keyword
                } else {
                    TokenKind::Plain
                },
                word.len(),
            ),
            quote @ ('"' | '\'') => {
                let is_character = |&length: &usize| {
                    text[..length].chars().count() == 3 || text[1..].starts_with('\\')
                };
                let length = quoted_length(text, quote);
                match length.filter(|length| {
                    quote == '"' || self.has_single_quoted_strings || is_character(length)
                }) {
                    Some(length) => (TokenKind::Quoted, length),
                    None => (TokenKind::Plain, 1),
                }
            }
            other => (TokenKind::Plain, other.len_utf8()),
        }
    }
}

/// The length of the string that `text` starts with, if it ends on this line.
fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if character == quote {
            return Some(at + 1);
        }
        if character == '\\' {
            characters.next();
        }
    }
    None
}
