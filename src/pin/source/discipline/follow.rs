//! Follows every path through a function's effects, and through those of its callees.

use std::collections::BTreeMap;
use std::mem;
use std::rc::Rc;

use super::path::{Path, merged};
use super::walker::{Frame, Walker};
use crate::io::limits::{SOURCE_EXPRESSION, SOURCE_NESTING, SOURCE_PATHS};
use crate::pin::source::expr::Expr;
use crate::pin::source::interpret::{Deed, Effect, Kind, Known};
use crate::pin::source::linear::Linear;
use crate::pin::source::names::identifiers;
use crate::pin::source::program::Function;

type Paths<'p> = Vec<Path<'p>>;

impl<'p> Walker<'_, 'p> {
    /// The paths on which a call returns.
    pub(super) fn enter(
        &mut self,
        function: &'p Function,
        arguments: &[Expr],
        paths: Paths<'p>,
    ) -> Paths<'p> {
        // A flush posts a block marker, which asks for room, but a second flush is not needed.
        let is_same = |frame: &&Frame<'_>| frame.function.name == function.name;
        if self.stack.iter().filter(is_same).count() > 1 {
            return Vec::new();
        }
        let call = Expr::Call(function.name.clone(), arguments.to_vec());
        // Two definitions of one name are each entered from outside, but not from inside.
        let effects = match self.effects.get(&call).filter(|_| !self.stack.is_empty()) {
            Some(effects) => Rc::clone(effects),
            None => {
                let mut run = self.interpreter.run_on(function, arguments);
                // A macro's value is that of its last expression.
                let value = run.result.filter(|_| function.is_macro());
                let (deed, span) = (Deed::Return(value), function.span.last_line());
                run.effects.push(Effect { deed, span });
                let effects: Rc<[Effect]> = run.effects.into();
                self.effects
                    .entry(call.clone())
                    .or_insert(Rc::clone(&effects));
                effects
            }
        };
        let visible = Vec::from_iter(paths.iter().flat_map(|path| path.results.keys().cloned()));
        self.stack.push(Frame {
            function,
            is_helper: self.interpreter.kind(function) == Kind::Helper,
            arguments: arguments.to_vec(),
            span: function.span.clone(),
            returned: Vec::new(),
            broken: Vec::new(),
            jumped: BTreeMap::new(),
        });
        self.block(&effects, paths);
        let mut paths = Vec::new();
        for (mut path, value) in mem::take(&mut self.frame().returned) {
            path.results.retain(|call, _| visible.contains(call));
            path.results
                .extend(value.map(|value| (call.clone(), value)));
            paths.push(path);
        }
        self.stack.pop();
        paths
    }

    fn block(&mut self, effects: &[Effect], mut paths: Paths<'p>) -> Paths<'p> {
        for effect in effects {
            self.fuel = self.fuel.saturating_sub(paths.len());
            if self.fuel == 0 || paths.len() > SOURCE_PATHS || self.depth > SOURCE_NESTING {
                self.fuel = 0;
                return Vec::new();
            } else if !paths.is_empty() || matches!(effect.deed, Deed::Label(_)) {
                self.frame().span = effect.span.clone();
                self.depth += 1;
                paths = merged(self.deed(&effect.deed, paths));
                self.depth -= 1;
            }
        }
        paths
    }

    fn deed(&mut self, deed: &Deed, mut paths: Paths<'p>) -> Paths<'p> {
        match deed {
            Deed::Write(buffer, bytes, byte) => {
                for path in &mut paths {
                    self.note_uses(path, buffer);
                    self.write(path, buffer, bytes, byte.as_ref());
                }
            }
            Deed::Assign(place, value) => {
                for path in &mut paths {
                    path.decided
                        .retain(|test, _| !test.parts().contains(&place));
                    self.assign(path, place, value);
                    self.note_uses(path, place);
                }
            }
            Deed::Let(unknown, value) => {
                for path in &mut paths {
                    path.results.insert(unknown.clone(), path.resolve(value));
                }
            }
            Deed::Call(name, arguments) => return self.call(name, arguments, paths),
            Deed::If(condition, [then, otherwise]) => {
                let [yes, no] = self.split(condition, paths);
                paths = self.block(then, yes);
                paths.extend(self.block(otherwise, no));
            }
            Deed::Switch(arms) => {
                let outer = mem::take(&mut self.frame().broken);
                paths = Vec::from_iter(arms.iter().flat_map(|arm| self.block(arm, paths.clone())));
                paths.extend(mem::replace(&mut self.frame().broken, outer));
            }
            Deed::Loop(round, totals) => return self.repeat(round, totals, paths),
            Deed::Break => self.frame().broken.append(&mut paths),
            Deed::Goto(label) => {
                let waiting = self.frame().jumped.entry(label.clone()).or_default();
                waiting.append(&mut paths);
            }
            Deed::Label(label) => {
                paths.extend(self.frame().jumped.remove(label).unwrap_or_default())
            }
            Deed::Return(value) => self.leave(value.as_ref(), mem::take(&mut paths)),
            Deed::Abort => paths.clear(),
        }
        paths
    }

    /// Two rounds show whether one leaves the next what it needs.
    fn repeat(&mut self, round: &[Effect], totals: &[(Expr, Expr)], paths: Paths<'p>) -> Paths<'p> {
        let (program, outer) = (self.program, mem::take(&mut self.frame().broken));
        let paths = self.block(round, paths);
        // What bounds a sum after any round bounds it after the last.
        let bound = |(next, total): &(Expr, Expr)| {
            let each = paths
                .iter()
                .map(|path| path.most(&Linear::of(next, program), program));
            let most = each.collect::<Option<Vec<_>>>()?.into_iter().max()?;
            Some(Linear::number(most).minus(&Linear::of(total, program)))
        };
        let bounds = Vec::from_iter(totals.iter().filter_map(bound));
        let mut paths = self.block(round, paths);
        paths.extend(mem::replace(&mut self.frame().broken, outer));
        for path in &mut paths {
            path.facts.extend(bounds.iter().cloned());
        }
        paths
    }

    fn call(&mut self, name: &str, arguments: &[Expr], mut paths: Paths<'p>) -> Paths<'p> {
        match (Known::of(name), arguments) {
            (Some(Known::Lock { always, tries }), [mutex]) => {
                let mut refused = if tries { paths.clone() } else { Vec::new() };
                let call = Expr::Call(name.to_owned(), arguments.to_vec());
                for path in &mut paths {
                    self.lock(path, mutex, always);
                    path.results
                        .extend(tries.then(|| (call.clone(), Expr::Number(0))));
                }
                for path in &mut refused {
                    path.results.insert(call.clone(), Expr::Number(1));
                }
                paths.extend(refused);
            }
            (Some(Known::Unlock { always }), [mutex]) => {
                for path in &mut paths {
                    self.unlock(path, mutex, always);
                }
            }
            (Some(Known::Assert), [test, ..]) => {
                for path in &mut paths {
                    self.assert(path, test);
                }
            }
            (Some(Known::Check), [test, ..]) => [paths, _] = self.split(test, paths),
            (Some(Known::Abort), _) => paths.clear(),
            // What is left of a log after a write has failed is not judged.
            (Some(Known::Complain), _) => paths.retain(|path| !path.is_flushing()),
            (Some(_), _) => {}
            (None, _) => {
                // A call such as `writer->flush()` is a use of `writer`.
                let pointer = Expr::Name(identifiers(name).take(1).collect());
                for path in &mut paths {
                    self.note_uses(path, &pointer);
                    self.pass_on(path, arguments);
                }
                if let Some(function) = self.program.function(name) {
                    return self.enter(function, arguments, paths);
                }
            }
        }
        paths
    }

    fn leave(&mut self, value: Option<&Expr>, mut paths: Paths<'p>) {
        for path in &mut paths {
            self.check_assertions(path);
            self.note_return(path);
            if value.is_none() {
                self.check_lacking(path);
            }
        }
        // A test is about the buffer as it is now, so it is answered now.
        if let Some(test) = value.filter(|value| value.is_test()) {
            for (paths, answer) in self.split(test, paths).into_iter().zip([1, 0]) {
                let answered = paths.into_iter().map(|p| (p, Some(Expr::Number(answer))));
                self.frame().returned.extend(answered);
            }
            return;
        }
        for path in paths {
            let value = value.map(|value| path.resolve(value));
            let value = value.filter(|value| value.parts().len() <= SOURCE_EXPRESSION);
            self.frame().returned.push((path, value));
        }
    }

    /// The paths on which `condition` can hold, and those on which it can fail.
    fn split(&mut self, condition: &Expr, paths: Paths<'p>) -> [Paths<'p>; 2] {
        let mut sides = [Vec::new(), Vec::new()];
        for mut path in paths {
            let condition = path.resolve(condition);
            self.note_uses(&mut path, &condition);
            let [yes, no] = self.split_resolved(&condition, vec![path]);
            sides[0].extend(yes);
            sides[1].extend(no);
        }
        sides
    }

    fn split_resolved(&mut self, condition: &Expr, paths: Paths<'p>) -> [Paths<'p>; 2] {
        let condition = condition.widened().tested().widened();
        let (one, zero) = (&Expr::Number(1), &Expr::Number(0));
        let [test, yes, no] = match (self.program.constant(condition), condition.operation()) {
            (Some(0), _) => return [Vec::new(), paths],
            (Some(_), _) => return [paths, Vec::new()],
            // Before the buffers are allocated, there is nothing to judge.
            (_, ("", _)) if self.program.is_buffer(&condition.clone().address()) => [one; 3],
            (_, ("!", [a])) => [a, zero, one],
            (_, ("==", [a, null] | [null, a])) if null.is_null() => [a, zero, one],
            (_, ("&&", [a, b])) => [a, b, zero],
            (_, ("||", [a, b])) => [a, one, b],
            (_, ("?:", [a, b, c])) => [a, b, c],
            _ => {
                return [(true, paths.clone()), (false, paths)].map(|(truth, mut paths)| {
                    paths.retain_mut(|path| match self.member_in(condition) {
                        Some(buffer) => self.test_buffer(path, buffer, condition, truth),
                        None => path.decide(condition, truth, self.program),
                    });
                    paths
                });
            }
        };
        let [taken, other] = self.split_resolved(test, paths);
        let [mut holds, mut fails] = self.split_resolved(yes, taken);
        let [also_holds, also_fails] = self.split_resolved(no, other);
        holds.extend(also_holds);
        fails.extend(also_fails);
        [merged(holds), merged(fails)]
    }
}
