//! The names of C#, Swift, Objective-C, Kotlin and Ruby. Those of C# and Swift are from recordings of known source code.

use profscope_model::names::{
    Language, Package, PackageKind, ParsedName, may_be_anonymous, stable_name,
};

#[track_caller]
fn assert_short(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let name = ParsedName::new(text);
        let scope = name
            .innermost_scope()
            .map(|at| name.scopes[at])
            .unwrap_or_default();
        assert_eq!(
            [scope.name, scope.separator, name.own.name, &name.closure].concat(),
            *expected,
            "{text}"
        );
        assert!(!name.is_anonymous() || may_be_anonymous(text), "{text}");
    }
}

#[test]
fn csharp_reads_as_its_source() {
    assert_short(&[
        ("Valley.Mill.Turn(int32)", "Mill.Turn"),
        (
            "Valley.Mill+<GrindAsync>d__8.MoveNext()",
            "Mill.GrindAsync {body}",
        ),
        (
            "Valley.Mill+<>c.<Deliver>b__10_2(int32)",
            "Mill.Deliver {lambda#2}",
        ),
        (
            "Valley.Mill+<>c__DisplayClass3_0.<Deliver>b__0()",
            "Mill.Deliver {lambda#0}",
        ),
        (
            "Valley.Mill+<>c+<<Deliver>b__10_1>d.MoveNext()",
            "Mill.Deliver {lambda#1} {body}",
        ),
        ("Valley.Mill.<Deliver>g__Weigh|10_0(int32)", "Deliver.Weigh"),
        (
            "Valley.Mill+<Sort>d__4`1[System.__Canon].MoveNext()",
            "Mill.Sort {body}",
        ),
        ("Valley.Mill+<>c.<.cctor>b__2_0()", "Mill..cctor {lambda#0}"),
        ("Valley.Bin`1[System.__Canon]..ctor()", "Bin..ctor"),
        ("Program.<Main>$(class System.String[])", "Program.Main"),
        ("Program.<Main>(class System.String[])", "Program.Main"),
        ("Program+<<Main>$>d__0.MoveNext()", "Program.Main {body}"),
        (
            "System.Linq.Enumerable+ArraySelectIterator`2[System.Int32,System.Int64].MoveNext()",
            "ArraySelectIterator.MoveNext",
        ),
        (
            "System.Box`1[Valley.Mill+<Deliver>d__10].MoveNext(class System.Threading.Thread)",
            "Box.MoveNext",
        ),
        ("shop.Till.<init>(int)", "Till.<init>"),
    ]);
}

#[test]
fn a_member_added_above_changes_no_stable_name_and_lambdas_stay_apart() {
    for (before, after) in [
        ("A.B+<Run>d__8.MoveNext()", "A.B+<Run>d__9.MoveNext()"),
        ("A.B+<>c.<Run>b__9_1()", "A.B+<>c.<Run>b__10_1()"),
        (
            "A.B+<>c__DisplayClass3_0.<Run>b__1()",
            "A.B+<>c__DisplayClass4_0.<Run>b__1()",
        ),
        ("A.B.<Run>g__Weigh|3_0()", "A.B.<Run>g__Weigh|4_0()"),
        (
            "#<Module:0x00007f3c5c00a400>.parse",
            "#<Module:0x000055d0c0de0010>.parse",
        ),
    ] {
        assert_eq!(stable_name(before), stable_name(after));
    }
    for (one, other) in [("b__9_1", "b__9_2"), ("b__0", "b__1")] {
        assert_ne!(
            stable_name(&format!("A.B+<>c.<Run>{one}()")),
            stable_name(&format!("A.B+<>c.<Run>{other}()"))
        );
    }
}

#[test]
fn swift_and_objective_c() {
    assert_short(&[
        ("specialized Folding.normalised(_:)", "Folding.normalised"),
        ("static Hasher._hash(seed:_:)", "Hasher._hash"),
        (
            "partial apply for specialized closure #1 in Collection<>.split(separator:)",
            "Collection.split {closure#1}",
        ),
        (
            "closure #2 in closure #1 in Oven.bake()",
            "Oven.bake {closure#1} {closure#2}",
        ),
        (
            "closure #1 in Shelf.body.getter",
            "Shelf.body.getter {closure#1}",
        ),
        (
            "protocol witness for Normaliser.normalised(_:) in conformance Folding",
            "Normaliser.normalised",
        ),
        (
            "(2) await resume partial function for Oven.bake()",
            "Oven.bake",
        ),
        ("java.io.reader.read", "reader.read"),
        ("static files handler", "static files handler"),
        ("-[Mixer(Speed) knead:for:]", "Mixer knead:for:"),
        (
            "__14+[Mixer shared]_block_invoke_2",
            "Mixer shared {block#2}",
        ),
    ]);
}

#[test]
fn kotlin() {
    assert_short(&[
        ("com.shop.Cart.total$lambda$0", "Cart.total {lambda#0}"),
        ("com.shop.Cart.total$lambda-3", "Cart.total {lambda#3}"),
        (
            "com.shop.Cart$load$1$2.invokeSuspend",
            "Cart.load {lambda#1.2}",
        ),
        (
            "com.shop.Cart.total$lambda$3$lambda$0",
            "Cart.total {lambda#3.0}",
        ),
        (
            "com.shop.Cart$total$$inlined$map$1.invoke",
            "Cart.total {lambda#1}",
        ),
        ("com.shop.Cart$Loader$1.invoke", "Cart$Loader$1.invoke"),
        ("com.shop.Cart$1.invoke", "Cart$1.invoke"),
    ]);
}

#[test]
fn a_platform_s_own_code_is_told_from_a_program_s() {
    for (name, language, is_standard) in [
        (
            "Microsoft.AspNetCore.Routing.Matcher.Match()",
            Language::DotNet,
            true,
        ),
        ("Systems.Billing.Run()", Language::DotNet, false),
        ("androidx.room.Query.run", Language::Jvm, true),
        (
            "com.android.internal.os.ZygoteInit.main",
            Language::Jvm,
            true,
        ),
        (
            "specialized Collection.firstIndex(where:)",
            Language::Other,
            true,
        ),
        (
            "specialized _merge<A>(low:mid:high:buffer:by:)",
            Language::Other,
            true,
        ),
        ("com.google.android.material.Chip.draw", Language::Jvm, true),
        ("Character.isLetter.getter", Language::Other, true),
        ("Character.update", Language::Other, false),
        ("_Parser.parse", Language::Other, false),
        ("swift_hash_ring_lookup", Language::Other, false),
    ] {
        assert_eq!(
            ParsedName::new(name).is_standard(language),
            is_standard,
            "{name}"
        );
    }
}

#[test]
fn an_assembly_is_a_package_and_built_ins_are_of_their_runtime() {
    use PackageKind::{Program, Runtime};
    for (name, file, object, expected) in [
        (
            "shop.Till.Pay()",
            "",
            "/srv/Shop.Core.dll",
            ("Shop.Core", Program),
        ),
        (
            "System.String.Concat()",
            "",
            "/dotnet/System.Private.CoreLib.dll",
            ("System", Runtime),
        ),
        ("Array#each", "<cfunc>", "", ("ruby", Runtime)),
        ("sorted", "<built-in>", "", ("python", Runtime)),
    ] {
        let package = Package::of_function(&ParsedName::new(name), file, object).unwrap();
        assert_eq!((&*package.name, package.kind), expected);
    }
}

#[test]
fn apple_s_runtimes_are_known_by_name_only_where_nothing_else_tells() {
    for (name, object, is_of_system) in [
        ("-[UIView layoutSubviews]", "", true),
        ("objc_msgSend", "", true),
        ("swift_hash_ring_lookup", "/srv/ring", false),
        ("swift::parse::message", "", false),
        ("-[Mixer knead:]", "", false),
        ("dispatch_request", "", false),
    ] {
        let package = Package::of_function(&ParsedName::new(name), "", object);
        assert_eq!(
            package == Some(Package::runtime("system")),
            is_of_system,
            "{name}"
        );
    }
}
