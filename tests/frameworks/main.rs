//! Rendered agent projects, installed from their own dependencies and run in their real frameworks.

mod branches;
mod databases;
mod extending;
mod project;
mod prompts;
mod providers;
mod runs;
mod servers;
mod services;
mod team;
mod yaml_only;

/// The same tests for each framework and mode that has code. The servers' code is shared, so the default
/// run tries it on three, which have both generations of the MCP SDK among them.
macro_rules! targets {
    ($($name:ident: $framework:literal, $mode:literal, $serves:ident;)*) => {$(
        mod $name {
            const TARGET: crate::team::Target = crate::team::Target { framework: $framework, mode: $mode };

            #[test]
            fn runs() {
                crate::runs::on_the_command_line(TARGET);
            }

            #[test]
            fn $serves() {
                crate::servers::answer_real_clients(TARGET);
            }

            #[test]
            fn passes_its_own_checks() {
                crate::runs::its_own_checks(TARGET);
            }
        }
    )*};
}

targets! {
    crewai_code: "crewai", "code_only", full_serves;
    crewai_code_and_yaml: "crewai", "code_and_yaml", serves;
    crewai_flow: "crewai_flow", "code_only", full_serves;
    langgraph: "langgraph", "code_only", serves;
    openai_agents: "openai_agents", "code_only", full_serves;
    pydantic_ai: "pydantic_ai", "code_only", full_serves;
    react: "react", "code_only", serves;
}
