//! Gathers the functions, constants, types, calls and declarations of a tree's files.

use super::declarations;
use super::expr::{Expr, Variable};
use super::program::{Call, Function, Macro, Program};
use super::span::{Obstacle, Role};
use super::syntax::{Node, Parsed, parse_expression, statements};
use super::tree::Tree;

pub(super) fn program(tree: &Tree) -> Program {
    let mut program = Program::default();
    for file in tree.files.iter().filter(|f| f.role != Role::EventList) {
        let parsed = Parsed::file(file);
        parsed.root().walk(|node| program.add(node, file.role));
    }
    declarations::add(tree, &mut program);
    program
}

impl Program {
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
            _ if role == Role::Caller => return true,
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

    /// Notes the type of a global variable, or the meaning of a typedef.
    fn add_type(&mut self, node: Node<'_>) {
        let Variable { name, c_type, .. } = node.declared();
        if node.kind() == "declaration" {
            self.globals.insert(name, c_type);
        } else if let Some(earlier) = self.typedefs.insert(name.clone(), c_type.clone())
            && earlier != c_type
        {
            self.ambiguous.insert(name, node.span());
        }
    }

    /// Keeps the calls of any function or macro, and the function itself if it may write events.
    fn add_function(&mut self, name: String, node: Node<'_>, body: Option<Node<'_>>, role: Role) {
        let Some(body) = body else { return };
        let mut function = Function {
            name,
            parameters: node.parameters(),
            body: Vec::new(),
            returns: node.declared(),
            span: node.span(),
            text: node.text().split_whitespace().collect(),
        };
        self.add_calls(body, Some(&function));
        if role == Role::Writer {
            function.body = statements(&[body], 0);
            self.functions.push(function);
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

    fn add_calls(&mut self, code: Node<'_>, caller: Option<&Function>) {
        code.walk(|node| {
            if node.kind() == "call_expression"
                && let Expr::Call(callee, arguments) = node.expr(0).without_casts()
            {
                self.calls.push(Call {
                    caller: caller.map(|f| (f.name.clone(), f.parameters.clone())),
                    callee,
                    arguments,
                    span: node.span(),
                });
            }
            true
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
