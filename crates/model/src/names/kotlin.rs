//! The names that Kotlin's compiler makes for lambdas and coroutines.

use super::is_depth;
use super::parse::ParsedName;

/// The methods that hold the code of a lambda's class.
const BODIES: [&str; 2] = ["invoke", "invokeSuspend"];

impl ParsedName<'_> {
    /// `Cart.total$lambda$0` and `Cart$total$1.invokeSuspend` are closures within `Cart.total`.
    pub(super) fn take_kotlin_lambda(&mut self) {
        if let Some((function, numbers)) = self.own.name.split_once("$lambda")
            && let Some(number) = numbers
                .rsplit(['$', '-'])
                .next()
                .filter(|number| is_depth(number))
            && !function.is_empty()
        {
            (self.own.name, self.closure) = (function, format!(" {{lambda#{number}}}"));
            return;
        }
        let Some(class) = self
            .scopes
            .last_mut()
            .filter(|_| BODIES.contains(&self.own.name))
        else {
            return;
        };
        let named = class
            .name
            .trim_end_matches(|c: char| c == '$' || c.is_ascii_digit());
        if let Some(numbers) = class.name[named.len()..].strip_prefix('$')
            && let Some((outer, function)) = named.rsplit_once('$')
            && function.starts_with(char::is_lowercase)
        {
            self.closure = format!(" {{lambda#{}}}", numbers.replace('$', "."));
            (class.name, self.own.name) = (outer, function);
        }
    }
}
