//! Gathers the functions, constants, types, calls and declarations of a tree's files.

use std::rc::Rc;

use super::expr::{Expr, Variable};
use super::program::{Call, Caller, Function, Macro, Program};
use super::span::{Obstacle, Role, SourceFile, Span};
use super::syntax::{Node, Parsed, parse_expression, statements};
use super::tree::Tree;
use super::{declarations, members, names};

/// A caller is parsed only if it has a word that starts like this, or names a tracing function.
const CALLER_WORDS: [&str; 3] = ["EVENT_", "EventTypeNum", "initTicker"];

pub(super) fn program(tree: &Tree) -> Program {
    let mut program = Program::default();
    for file in &tree.files {
        match file.role {
            Role::EventList | Role::Guide => {}
            Role::Caller if file.name.ends_with(".cmm") => program.add_cmm(file),
            Role::Caller if !program.is_used_by(file) => {}
            role => Parsed::file(file)
                .root()
                .walk(|node| program.add(node, role)),
        }
    }
    (program.cursor, program.start) = members::of_buffer(&program);
    program.files.clone_from(&tree.files);
    declarations::add(tree, &mut program);
    program
}

impl Program {
    fn is_used_by(&self, file: &SourceFile) -> bool {
        // Half of the runtime calls `debugTrace`, and says no more about it than one file does.
        let is_tracing = |word: &str| self.tracing.contains(word) && word != "debugTrace";
        CALLER_WORDS.iter().any(|word| file.text.contains(word))
            || names::identifiers(&file.text).any(is_tracing)
    }

    /// Cmm is not parsed. Whatever it uses counts as called.
    fn add_cmm(&mut self, file: &Rc<SourceFile>) {
        for name in self.tracing.clone().iter().filter(|name| file.uses(name)) {
            self.add_call(name, None, Vec::new(), Span::new(file, 0..0));
        }
    }

    /// Takes in a node that is outside any function. Returns whether to visit its children too.
    fn add(&mut self, node: Node<'_>, role: Role) -> bool {
        let name = || node.field_text("name").to_owned();
        let macro_with = |value| Macro {
            name: name(),
            value,
            span: node.span(),
        };
        match node.kind() {
            "function_definition" => {
                self.add_function(node.declared().name, node, node.field("body"), role);
            }
            "preproc_function_def" => {
                if role == Role::Header {
                    self.macros.push(macro_with(None));
                }
                let parsed = Parsed::macro_body(node.field_text("value"), node.span());
                self.add_function(name(), node, parsed.body(), role);
            }
            // What is left of a function that does not parse.
            "call_expression" => self.add_calls(node, None),
            "declaration" if role == Role::Interface => {
                self.public.insert(node.declared().name);
            }
            _ if !matches!(role, Role::Writer | Role::Header) => return true,
            "preproc_def" => {
                let text = node.field_text("value").trim();
                let value = parse_expression(text);
                if let Some(value) = &value {
                    self.define(&name(), value.clone(), node.span());
                }
                let unparsed = (!text.is_empty()).then(|| Expr::Other(text.to_owned()));
                self.macros.push(macro_with(value.or(unparsed)));
            }
            "enumerator_list" => self.add_enumerators(node),
            // These may have an enumeration, or whole definitions, inside them.
            "declaration" | "type_definition" => {
                self.add_type(node);
                return true;
            }
            "ERROR" if role == Role::Writer && node.text().contains("post") => {
                let why = "this does not parse as C";
                self.obstacles.push(Obstacle::at(&node.span(), why));
                return true;
            }
            _ => return true,
        }
        false
    }

    /// Notes the types of global variables and the values of `const` ones, or reads a typedef.
    fn add_type(&mut self, node: Node<'_>) {
        let c_type = node.field_text("type").to_owned();
        let is_const = node.children().iter().any(|word| word.text() == "const");
        for declarator in node.fields("declarator") {
            let Variable {
                name, is_pointer, ..
            } = declarator.declared();
            if let Some(value) = declarator
                .field("value")
                .filter(|_| is_const && !is_pointer)
            {
                self.define(&name, value.expr(0).without_casts(), node.span());
            }
            if node.kind() == "declaration" {
                self.globals.insert(name, c_type.clone());
            } else if let Some(earlier) = self.typedefs.insert(name.clone(), c_type.clone())
                && earlier != c_type
            {
                self.ambiguous.insert(name, node.span());
            }
        }
    }

    /// Keeps the calls of any function or macro, and the function itself if it may write events.
    fn add_function(&mut self, name: String, node: Node<'_>, body: Option<Node<'_>>, role: Role) {
        let Some(body) = body else { return };
        let mut caller = Caller {
            name: name.clone(),
            parameters: node.parameters(),
            assignments: Vec::new(),
        };
        if matches!(role, Role::Writer | Role::Trace) {
            self.tracing.insert(name.clone());
            caller.assignments = assignments(body);
        }
        self.add_calls(body, Some(&Rc::new(caller)));
        if role == Role::Writer {
            self.functions.push(Function {
                name,
                parameters: node.parameters(),
                body: statements(&[body], 0),
                returns: node.declared(),
                span: node.span(),
                text: node.text().split_whitespace().collect(),
            });
            let is_macro = node.kind() != "function_definition";
            self.add_names(if is_macro { body } else { node });
        }
    }

    fn add_names(&mut self, code: Node<'_>) {
        code.walk(|node| {
            if node.kind().ends_with("identifier") || node.kind() == "primitive_type" {
                self.mentioned.insert(node.text().to_owned());
            }
            true
        });
    }

    fn add_calls(&mut self, code: Node<'_>, caller: Option<&Rc<Caller>>) {
        code.walk(|node| {
            if node.kind() == "call_expression"
                && let Expr::Call(callee, arguments) = node.expr(0).without_casts()
            {
                for argument in &arguments {
                    if let Expr::Name(pointer) = argument.operation().1.first().unwrap_or(argument)
                        && self.tracing.contains(pointer)
                    {
                        self.add_call(pointer, caller, Vec::new(), node.span());
                    }
                }
                self.add_call(&callee, caller, arguments, node.span());
            }
            true
        });
    }

    fn add_call(
        &mut self,
        callee: &str,
        by: Option<&Rc<Caller>>,
        arguments: Vec<Expr>,
        span: Span,
    ) {
        self.calls.entry(callee.to_owned()).or_default().push(Call {
            caller: by.cloned(),
            arguments,
            span,
        });
    }

    fn add_enumerators(&mut self, list: Node<'_>) {
        let unknown = || Expr::Other("an unknown enumerator".to_owned());
        let mut next = Expr::Number(0);
        for node in list.children() {
            let given = node.field("value");
            let value = given.map_or(next, |value| value.expr(0).without_casts());
            let successor = self.constant(&value).and_then(|n| n.checked_add(1));
            next = successor.map_or_else(unknown, Expr::Number);
            self.define(node.field_text("name"), value, node.span());
        }
    }
}

fn assignments(body: Node<'_>) -> Vec<(String, Expr)> {
    let mut all = Vec::new();
    body.walk(|node| {
        let (name, value) = match node.kind() {
            "init_declarator" => (node.declared().name, node.field("value")),
            "assignment_expression" => (node.field_text("left").to_owned(), node.field("right")),
            _ => return true,
        };
        all.extend(value.map(|value| (name, value.expr(0).without_casts())));
        true
    });
    all
}
