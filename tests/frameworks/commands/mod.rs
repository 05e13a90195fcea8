//! Each framework's own commands, in a rendered project.

mod adk;
mod crewai;
mod langgraph;
