use profscope_model::names::*;

#[test]
fn symbols_are_demangled_as_cxxfilt_does() {
    assert_eq!(demangled("_ZN3geo5Shape4areaEi"), "geo::Shape::area(int)");
    assert_eq!(
        demangled("__ZN3geo5Shape4areaEi@@V1"),
        "geo::Shape::area(int)@@V1"
    );
    assert_eq!(demangled("_ZN3app3run17h0123456789abcdefE'2"), "app::run'2");
    for name in ["main", "_Zebra", "_R", ""] {
        assert_eq!(demangled(name), name);
    }
}

#[test]
fn template_arguments_are_shortened_and_operators_are_not() {
    for (name, short) in [
        (
            "std::map<int, std::vector<int> >::at(int)",
            "std::map<…>::at(int)",
        ),
        ("operator<<(A<int>&)", "operator<<(A<…>&)"),
        ("P<int>::operator->()", "P<…>::operator->()"),
        ("<Vec<T> as Drop>::drop", "<Vec<…> as Drop>::drop"),
        ("<lambda>", "<lambda>"),
        ("a<b", "a<b"),
    ] {
        assert_eq!(without_templates(name), short);
    }
}

#[test]
fn a_class_is_found_in_each_language() {
    for (name, expected) in [
        ("geo::Shape::area(std::string)", Some("geo::Shape")),
        ("std::string geo::name<a::B>(int)", Some("geo")),
        ("geo::Point::operator<(geo::Point)", Some("geo::Point")),
        ("(anonymous namespace)::f()", None),
        ("std::vector<int>::at(unsigned long)", Some("std::vector")),
        ("Row::sum::{{closure}}", Some("Row")),
        ("<app::Row as core::fmt::Debug>::fmt", Some("app::Row")),
        (
            "<&mut F as core::ops::FnMut<A>>::call_mut",
            Some("core::ops::FnMut"),
        ),
        ("app::run::h0123456789abcdef", Some("app")),
        ("<a::B as c::D>::e", Some("a::B")),
        ("Shop\\Cart->add", Some("Shop\\Cart")),
        ("net/http.(*Server).Serve", Some("net/http.Server")),
        ("java.util.HashMap.put", Some("java.util.HashMap")),
        ("scan.isra.0", None),
        ("main", None),
        ("(below main)", None),
        ("work shop.py:12", None),
    ] {
        assert_eq!(ParsedName::new(name).class().as_deref(), expected, "{name}");
    }
}

#[test]
fn valgrinds_suffixes_are_told_from_lifetimes() {
    assert_eq!(
        context_pieces("fib'2'main'(below main)").collect::<Vec<_>>(),
        ["fib", "2", "main", "(below main)"]
    );
    assert_eq!(without_context("Parser<'a>::next'main"), "Parser<'a>::next");
    assert_eq!(
        ["fib'2", "fib'2'main", "fib'main", "fib", "f<'2>"].map(is_recursion_level),
        [true, true, false, false, false]
    );
}

#[test]
fn directories_go_and_other_slashes_stay() {
    for (name, short) in [
        ("require::/srv/app/lib.php", "require::lib.php"),
        ("{closure:/srv/my app/s.php:6-8}", "{closure:s.php:6-8}"),
        ("work /home/me/shop.py:12", "work shop.py:12"),
        ("operator/(A, A)", "operator/(A, A)"),
        ("net/http.Serve", "net/http.Serve"),
        ("Shop\\Cart->add", "Shop\\Cart->add"),
    ] {
        assert_eq!(without_directories(name), short);
    }
    assert_eq!(["/a/b.c", "C:\\a\\b.c", "b.c"].map(base_name), ["b.c"; 3]);
}

#[test]
fn what_a_rebuild_changes_is_dropped() {
    assert_eq!(
        ["f.isra.0", "f.part.1.constprop.2", "f@@GLIBC_2.34"].map(stable_name),
        ["f"; 3]
    );
    assert_eq!(
        ["f.cold.3", "list.partition", "f.isra.0'2"].map(stable_name),
        ["f.cold", "list.partition", "f'2"]
    );
    assert_eq!(
        ["/lib/libc-2.20.so", "libc.so.6", "libc.dylib"].map(library_stem),
        ["libc"; 3]
    );
    assert_eq!(
        library_stem("target/debug/deps/my-app-0123456789abcdef"),
        "my-app"
    );
}
