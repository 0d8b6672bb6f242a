//! The parts of names and their packages. The expected parts follow from each language's own grammar.

use profscope_model::names::{
    Overhead, Package, PackageKind, ParsedName, may_be_anonymous, name_without_private_parts,
    without_sampled_line,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Checks "innermost scope|own name|closure".
#[track_caller]
fn assert_parts(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let name = ParsedName::new(text);
        let scope = name.innermost_scope().map_or(String::new(), |at| {
            [name.scopes[at].name, name.scopes[at].separator].concat()
        });
        assert_eq!(
            format!("{scope}|{}|{}", name.own.name, name.closure),
            *expected,
            "{text}"
        );
        assert!(
            !name.is_anonymous() || !name.file.is_empty() || may_be_anonymous(text),
            "{text}"
        );
    }
}

#[test]
fn cpp() {
    assert_parts(&[
        (
            "void std::vector<int, std::allocator<int> >::_M_realloc_insert<int const&>(int*, int const&)",
            "vector::|_M_realloc_insert|",
        ),
        (
            "std::pair<int, char> const& geo::nearest<geo::Point>(geo::Point const&) const",
            "geo::|nearest|",
        ),
        ("unsigned long* geo::find(char const*)", "geo::|find|"),
        ("geo::Shape::~Shape()", "Shape::|~Shape|"),
        ("geo::Shape::name[abi:cxx11]() const", "Shape::|name|"),
        (
            "(anonymous namespace)::Walker::visit(int)",
            "Walker::|visit|",
        ),
        (
            "void geo::(anonymous namespace)::sort<int>(int*)",
            "geo::|sort|",
        ),
        ("bool (anonymous namespace)::less<int>(int, int)", "|less|"),
        (
            "decltype ({parm#1}.size()) geo::size<Path>(Path const&)",
            "geo::|size|",
        ),
        ("non-virtual thunk to geo::Shape::area()", "Shape::|area|"),
        ("geo::Shape::area", "Shape::|area|"),
        (
            "geo::scan(int) [clone .isra.0] [clone .cold]",
            "geo::|scan|",
        ),
        ("scan.constprop.0", "|scan|"),
        ("cfree@GLIBC_2.2.5", "|cfree|"),
        (
            "main::{lambda(auto:1&, auto:2&)#2}::operator()(int) const",
            "|main|::{lambda#2}",
        ),
        (
            "geo::Grid::fill(int) const::{lambda()#1}::operator()() const",
            "Grid::|fill|::{lambda#1}",
        ),
        (
            "geo::run()::$_0::operator()() const",
            "geo::|run|::{lambda}",
        ),
        (
            "std::_Function_handler<bool (char), Matcher<(3>2)> >::_M_invoke(std::_Any_data const&)",
            "_Function_handler::|_M_invoke|",
        ),
    ]);
}

#[test]
fn cpp_operators() {
    assert_parts(&[
        (
            "geo::Point::operator<(geo::Point const&) const",
            "Point::|operator<|",
        ),
        (
            "std::ostream& std::operator<< <std::char_traits<char> >(std::ostream&, char const*)",
            "std::|operator<<|",
        ),
        ("geo::Hash::operator()(int) const", "Hash::|operator()|"),
        ("std::map<int, int>::operator[](int&&)", "map::|operator[]|"),
        ("geo::Ptr<int>::operator->() const", "Ptr::|operator->|"),
        (
            "geo::Path::operator/=(geo::Path const&)",
            "Path::|operator/=|",
        ),
        ("operator new[](unsigned long)", "|operator new[]|"),
        (
            "geo::Flag::operator std::string() const",
            "Flag::|operator std::string|",
        ),
        ("geo::operators::add(int)", "operators::|add|"),
    ]);
}

#[test]
fn rust() {
    assert_parts(&[
        ("app::table::Row::width::h0123456789abcdef", "Row::|width|"),
        ("<app::Row<T> as core::fmt::Debug>::fmt", "Row::|fmt|"),
        (
            "<&mut F as core::ops::FnMut<A>>::call_mut",
            "FnMut::|call_mut|",
        ),
        ("<alloc::vec::Vec<u8>>::push", "Vec::|push|"),
        ("alloc::vec::Vec::<u8>::push", "Vec::|push|"),
        (
            "app::de::<impl serde::Deserialize for app::Value>::deserialize",
            "Value::|deserialize|",
        ),
        ("core::slice::<impl [T]>::sort_by", "[T]::|sort_by|"),
        (
            "core::ptr::drop_in_place<alloc::boxed::Box<dyn Fn() -> u8>>",
            "ptr::|drop_in_place|",
        ),
        (
            "core::ptr::drop_in_place::<app::Row>",
            "ptr::|drop_in_place|",
        ),
        (
            "app::pool::run::{{closure}}::{{closure}}",
            "pool::|run|::{closure}::{closure}",
        ),
        ("app::run::{closure#0}", "app::|run|::{closure#0}"),
        (
            "core::ops::function::FnOnce::call_once{{vtable.shim}}",
            "FnOnce::|call_once|",
        ),
        ("app::Parser<'a>::next", "Parser::|next|"),
    ]);
}

#[test]
fn go_and_java() {
    assert_parts(&[
        ("net/http.(*conn).serve", "conn.|serve|"),
        ("github.com/shop/till.v2/store.Open", "store.|Open|"),
        ("main.run.func1.2", "main.|run|.func1.2"),
        (
            "slices.SortFunc[go.shape.[]int,go.shape.int]",
            "slices.|SortFunc|",
        ),
        ("shop.(*Tree[go.shape.int]).Insert", "Tree.|Insert|"),
        ("java/util/HashMap.put_[j]", "HashMap.|put|"),
        (
            "java.util.HashMap$TreeNode.find(int, java.lang.Object)",
            "HashMap$TreeNode.|find|",
        ),
        ("shop.Till.<init>", "Till.|<init>|"),
        ("Lshop/Till;::run", "Till::|run|"),
        ("shop/Till$$Lambda.0x00007f3c.apply", "Till$$Lambda.|apply|"),
    ]);
}

#[test]
fn scripting_languages() {
    assert_parts(&[
        ("Shop\\Cart->add", "Cart->|add|"),
        ("Shop\\Cart::create", "Cart::|create|"),
        (
            "Shop\\Cart->Shop\\{closure:/srv/my app/Cart.php:6-8}",
            "Cart->|{closure}|",
        ),
        ("{closure:/srv/a.php:6-8}", "|{closure}|"),
        ("require_once::/srv/lib.php", "|require_once|"),
        (
            "Lexer.tokens.<locals>.stream (shop/lexer.py:270)",
            "tokens.|stream|",
        ),
        ("<module> (<frozen runpy>:14)", "|<module>|"),
        ("py::Cart.add:/srv/shop/cart.py", "Cart.|add|"),
        ("Shop::Cart#add - /srv/cart.rb:12", "Cart#|add|"),
        (
            "block (2 levels) in total - /srv/cart.rb:12",
            "|total| {block}",
        ),
        ("each [c function] - (unknown)", "|each|"),
        ("Kernel#require - unknown:146", "Kernel#|require|"),
        (
            "#<Class:0x7f3c>#chdir [c function] - (unknown)",
            "#<Class:0x7f3c>#|chdir|",
        ),
        ("<top (required)> - /srv/cart.rb:1", "|<top (required)>|"),
        ("Module._extensions..js", "Module.|_extensions..js|"),
        ("JS:*parse /srv/json.js:12:5", "|parse|"),
        ("(anonymous 12:5)", "|(anonymous)|"),
    ]);
    let closure = ParsedName::new("Shop\\Cart->Shop\\{closure:/srv/my app/Cart.php:6-8}");
    assert_eq!(
        (closure.file, closure.line),
        ("/srv/my app/Cart.php", Some(6))
    );
}

#[test]
fn what_is_no_qualified_name_stays_whole() {
    let names = [
        "(below main)",
        "[unknown]",
        "0x401000",
        "load config",
        "matrix.c:8",
        "-[]",
        "RegExp: a.b",
        "a<b",
        "python3.11",
        "{main}",
    ];
    for name in names {
        let parsed = ParsedName::new(name);
        assert_eq!((parsed.own.name, parsed.scopes.len()), (name, 0));
    }
}

#[test]
fn a_sampled_line_is_told_from_other_brackets_and_dashes() {
    assert_eq!(
        without_sampled_line("add (shop/cart (old).py:12)").unwrap(),
        "add (shop/cart (old).py)"
    );
    assert_eq!(
        without_sampled_line("block (2 levels) in add - a.rb:3").unwrap(),
        "block (2 levels) in add - a.rb"
    );
    for name in [
        "add (cart.py)",
        "thread (0x7F3C)",
        "process 41 (pid:7)",
        "a - b",
        "f(int)",
    ] {
        assert_eq!(without_sampled_line(name), None, "{name}");
    }
}

#[test]
fn packages() {
    use PackageKind::{Kernel, Program, Runtime};
    for (name, file, object, expected, kind) in [
        (
            "rayon_core::join::join_context",
            "",
            "/bin/app",
            "rayon_core",
            Program,
        ),
        (
            "<app::Row as core::fmt::Debug>::fmt",
            "",
            "/bin/svc",
            "app",
            Program,
        ),
        ("alloc::vec::Vec<T>::push", "", "/bin/app", "std", Runtime),
        (
            "void geo::sort<int>(int*)",
            "geo.cpp",
            "/bin/app",
            "geo",
            Program,
        ),
        (
            "Shape::area() const",
            "shape.cpp",
            "/lib/libgeo.so.2",
            "libgeo",
            Program,
        ),
        ("vec<int>::push(int)", "", "/bin/app", "app", Program),
        (
            "operator new(unsigned long)",
            "",
            "/lib/libstdc++.so.6",
            "std",
            Runtime,
        ),
        ("malloc", "malloc.c", "/lib/libc-2.20.so", "libc", Runtime),
        ("schedule", "", "[kernel.kallsyms]", "kernel", Kernel),
        ("tcp_sendmsg_[k]", "", "", "kernel", Kernel),
        (
            "compress/flate.(*compressor).deflate",
            "deflate.go",
            "/bin/app",
            "compress/flate",
            Program,
        ),
        (
            "github.com/shop/till.Till.Open",
            "till.go",
            "/bin/app",
            "github.com/shop/till",
            Program,
        ),
        ("main.cart.Add", "cart.go", "/bin/app", "main", Program),
        (
            "internal/runtime/maps.(*Map).Get",
            "map.go",
            "/bin/app",
            "runtime",
            Runtime,
        ),
        (
            "org/apache/lucene/index/Writer.add",
            "",
            "",
            "org.apache.lucene",
            Program,
        ),
        (
            "java.util.concurrent.Pool.run",
            "",
            "",
            "java.util",
            Runtime,
        ),
        (
            "Twig\\Node\\Text->compile",
            "/srv/vendor/twig/Text.php",
            "",
            "Twig",
            Program,
        ),
        ("php::strlen", "php:internal", "", "php", Runtime),
        (
            "host.read",
            "/app/node_modules/a/node_modules/@babel/core/lib/x.js",
            "",
            "@babel/core",
            Program,
        ),
        ("host.read", "/app/src/host.js", "", "program", Program),
        ("readFileSync", "node:fs", "", "node", Runtime),
        (
            "Lexer.next (pygments/lexer.py:7)",
            "",
            "",
            "pygments",
            Program,
        ),
        (
            "dot",
            "/v/lib/python3.11/site-packages/numpy/core.py",
            "",
            "numpy",
            Program,
        ),
        (
            "loads (/usr/lib/python3.11/json/__init__.py:3)",
            "",
            "",
            "json",
            Runtime,
        ),
        (
            "call - /v/ruby/gems/3.3.0/gems/rack-test-2.1.0/lib/rack.rb:3",
            "",
            "",
            "rack-test",
            Program,
        ),
    ] {
        let package = Package::of_function(&ParsedName::new(name), file, object)
            .unwrap_or_else(|| Package::of_object(object));
        assert_eq!((&*package.name, package.kind), (expected, kind), "{name}");
    }
}

#[test]
fn overheads_are_known_by_whole_names() {
    for name in [
        "malloc",
        "_int_free",
        "__GI___libc_malloc",
        "je_malloc",
        "operator new[]",
        "__rustc::__rust_alloc",
    ] {
        assert_eq!(Overhead::of(name), Some(Overhead::Allocation), "{name}");
    }
    assert_eq!(
        Overhead::of("__memmove_avx_unaligned_erms"),
        Some(Overhead::Copying)
    );
    assert_eq!(Overhead::of("pthread_mutex_lock"), Some(Overhead::Locking));
    for name in [
        "free_list",
        "Pool::free",
        "malloced",
        "lock",
        "rdl_parse",
        "memcpy_table_lookup",
    ] {
        assert_eq!(Overhead::of(name), None, "{name}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_has_an_own_name_and_a_package(
        text in "(a|B|é|1|operator|impl | as | for | - |func1|block in |0x|::|->|[ <>()\\[\\]{}.:/\\\\#;*&'`@_]){1,12}"
    ) {
        let name = ParsedName::new(&text);
        prop_assert!(!name.own.name.is_empty());
        prop_assert!(Package::of_function(&name, &text, "").is_none_or(|package| !package.name.is_empty()));
    }
}

#[test]
fn a_redacted_name_has_no_folder_whatever_signs_that_holds() {
    for (name, redacted) in [
        ("f (/home/O'Neil/My (old)/a.py:3)", "f (a.py:3)"),
        ("f (app/(tenant)/[id]/page.tsx:3)", "f (page.tsx:3)"),
        (r"C:\Program Files (x86)\a.py(12): step", "a.py(12): step"),
        ("/srv/key=1/a.py:f:3", "a.py:f:3"),
        (
            "g<(lambda at /a[1]/b.cc:3:4), (lambda at /c/d.cc:5:6)>",
            "g<(lambda at b.cc:3:4), (lambda at d.cc:5:6)>",
        ),
        ("/opt/(x)/till`net/http.serve", "till`net/http.serve"),
        ("Ratio::operator/(int)", "Ratio::operator/(int)"),
        ("f<(a / b)>", "f<(a / b)>"),
        ("Thread (4711) (tenant)", "thread (N)"),
        ("Process64 till (4711) Args: -k 1", "process N"),
    ] {
        assert_eq!(name_without_private_parts(name), redacted);
    }
}
