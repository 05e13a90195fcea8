//! Rendered agent projects, installed from their own dependencies and run in their real frameworks.

mod branches;
mod commands;
mod databases;
mod desk;
mod extending;
mod pauses;
mod project;
mod prompts;
mod providers;
mod runs;
mod runtime;
mod servers;
mod services;
mod target;
mod team;
mod yaml_only;

/// The tests of one framework and mode, which depend on what it can do.
macro_rules! target {
    ($name:ident, $framework:literal, $mode:literal, $($ability:ident)*) => {
        mod $name {
            use crate::target::Target;

            const TARGET: Target = Target { framework: $framework, mode: $mode };

            #[test]
            fn passes_its_own_checks_with_every_field() {
                crate::desk::passes_its_own_checks(TARGET);
            }

            #[test]
            fn full_providers() {
                crate::providers::each_runs(TARGET);
            }

            $(tests_of!($ability);)*
        }
    };
}

macro_rules! tests_of {
    (code) => {
        #[test]
        fn runs() {
            crate::runs::on_the_command_line(TARGET);
        }

        #[test]
        fn full_passes_its_own_checks_with_every_tool() {
            crate::runs::its_own_checks(TARGET);
        }
    };
    (mcp_wrapper) => {
        #[test]
        fn full_serves() {
            crate::servers::answer_real_clients(TARGET);
        }
    };
    (repeat) => {
        #[test]
        fn runs_any_graph_in_order() {
            crate::branches::any_graph_runs_in_order(TARGET.framework);
        }
    };
    (tool_approval) => {
        #[test]
        fn pauses_over_a_restart() {
            crate::pauses::outlast_the_server(TARGET);
        }
    };
    ($other:ident) => {};
}

// One `target!` for each framework and mode under templates/, from build.rs.
include!(concat!(env!("OUT_DIR"), "/targets.rs"));
