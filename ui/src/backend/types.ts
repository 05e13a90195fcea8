// Generated from the engine's types by scripts/generate. Do not edit.

/**
 * A service whose models a generated project can call.
 */
export type AgentProvider = { 
/**
 * The name of its folder.
 */
id: string, name: string, 
/**
 * Other names by which a spec may ask for it.
 */
aliases: Array<string>, 
/**
 * Phrases in a prompt that ask for it.
 */
keywords: Array<string>, default_model: string, 
/**
 * How it is spoken to. A framework has a snippet for each protocol. With none given, its own id.
 */
protocol: string, address: ProviderAddress | null, 
/**
 * The environment variable that holds its key.
 */
key: string | null, 
/**
 * Switches that its protocol's snippets read.
 */
settings: { [key in string]: JsonValue }, 
/**
 * The environment variables that a project reads, those of the key and the address among them.
 */
variables: Array<ProjectVariable>, };

export type AgentSpec = { id: string, 
/**
 * Who the agent is, such as "Researcher".
 */
role: string, 
/**
 * What the agent tries to achieve.
 */
goal: string, 
/**
 * Background and standing instructions.
 */
backstory: string, 
/**
 * The ids of the tools that the agent may call.
 */
tools: Array<string>, 
/**
 * Another model of the same provider, for this agent only.
 */
llm_override: string | null, 
/**
 * The ids of the agents to whom this one may pass its task. Whoever has it last gives the answer.
 */
handoffs: Array<string>, };

export type AmendTest = { project: string, 
/**
 * A locked test file.
 */
path: ProjectPath, 
/**
 * The whole file, as amended.
 */
text: string, 
/**
 * Kept in the receipt, and shown beside the verdict.
 */
reason: string, };

/**
 * A recorded change to a locked file.
 */
export type Amendment = { path: ProjectPath, by: Author, reason: string, 
/**
 * SHA-256 of the file before and after; empty where there was none.
 */
before: string, after: string, };

export type Analysis = { name: string, 
/**
 * What the manifest calls the project, if the request or the paths say: a Go module's path, an npm name.
 */
package?: string, objective: string, 
/**
 * A language pack's id.
 */
language: string, requirements: Array<Requirement>, 
/**
 * Packages to install, in the form that the language's package manager takes.
 */
libraries: Array<string>, inputs: string, outputs: string, edge_cases: Array<string>, assumptions: Array<string>, steps: Array<string>, 
/**
 * The user's own examples, which the verdict runs.
 */
examples: Array<Example>, 
/**
 * The files to write or change, each after those that it uses.
 */
files: Array<PlannedFile>, smoke: Smoke, 
/**
 * In a refinement: the earlier requirements that the request overrules.
 */
superseded: Array<string>, 
/**
 * What the Analyzer did not see of the request, as sentences.
 */
unread?: Array<string>, 
/**
 * Of a project that is more than one language at its root. The first is the main one.
 */
parts?: Array<PlannedPart>, 
/**
 * What those parts expect of each other, in Markdown.
 */
contract?: string, 
/**
 * In a refinement.
 */
kind?: ChangeKind, 
/**
 * What the project has saved until now, if the change alters how that is stored.
 */
stored_data?: string, 
/**
 * In place of a change: the answer to a request that was a question.
 */
answer?: string, 
/**
 * In place of a change: what the user has to decide first.
 */
question?: string, };

export type Answer = { 
/**
 * Its id, such as `Q1`.
 */
question: string, 
/**
 * One of its options, another value as code writes it, or `any` if the result does not matter.
 */
answer: string, };

export type AnswerQuestions = { 
/**
 * The project's id, the start of it or its name; or the id of its run.
 */
id: string, answers: Array<Answer>, 
/**
 * As for `resume_run`. The rest are those of the run that asked.
 */
options?: RunOptions, };

/**
 * Whether agents and tasks are written as Python, as YAML, or as YAML that Python loads.
 */
export type ArtifactMode = "code_only" | "yaml_only" | "code_and_yaml";

export type Assessment = { verdict: Verdict, basis: Basis | null, 
/**
 * The verdict in plain words, naming whatever fails or is missing.
 */
summary: string, evidence: Array<Evidence>, findings: Array<Finding>, requirements: Array<RequirementResult>, 
/**
 * The user's examples, each with what the code gave.
 */
examples: Array<ExampleResult>, tests: TestReport | null, 
/**
 * The tests that failed before the change too.
 */
already_failing?: Array<string>, 
/**
 * The tests that pass and fail by chance, before the change and after it.
 */
flaky?: Array<string>, 
/**
 * The earlier tests that the change took away or altered, and that only the user can let go.
 */
changed_tests?: Array<ChangedTest>, 
/**
 * The product's files whose code the change added, altered or removed.
 */
changed_source?: Array<string>, mutants: MutantScore | null, amendments: Array<Amendment>, 
/**
 * Requirements tested only against a fake of an outside service.
 */
simulated: Array<string>, 
/**
 * Requirements that a person has to try.
 */
manual: Array<string>, 
/**
 * Parts of the request that the project does not meet.
 */
unmet: Array<string>, 
/**
 * What the plan took for granted, beyond the request.
 */
assumptions: Array<string>, 
/**
 * What the user has yet to decide.
 */
questions: Array<Question>, 
/**
 * The checks that the run left out or could not use, which do not count against it.
 */
skipped?: Array<string>, 
/**
 * The sandbox that gathered the evidence, if anything was run.
 */
sandbox: string | null, 
/**
 * What that sandbox really enforced.
 */
guarantees: Array<string>, 
/**
 * The evidence was gathered with `--sandbox none`.
 */
without_isolation: boolean, 
/**
 * The packages that were installed, with their versions.
 */
dependencies: Array<string>, 
/**
 * What the entry point printed: its start and end, when long.
 */
printed?: string, rules_version: number, 
/**
 * SHA-256 over the files that were judged, their reports aside.
 */
files_hash: string | null, };

/**
 * A file that goes with a prompt, given as either `text` or `base64`.
 */
export type Attachment = { name: string, text?: string, 
/**
 * The bytes of a PDF, an image or a text file. Once it has been read, only an image has them.
 */
base64?: string, 
/**
 * Names the pages of a PDF that are not all in `text`.
 */
warning?: string, };

export type Author = "judge" | "tester" | "writer" | "user";

/**
 * What a verdict was judged on.
 */
export type Basis = "plan" | "spec" | "tests_only" | "change";

/**
 * A folder under `templates/` that cannot be used.
 */
export type BrokenFolder = { 
/**
 * Its path under `templates/`, such as `tools/weather`.
 */
folder: string, reason: string, };

/**
 * The limits of one run, which stops at the first that it reaches.
 */
export type Budget = { usd: number, calls: number, 
/**
 * The most `metered_tokens`.
 */
tokens: number, minutes: number | null, };

export type CancelVerify = { id: string, };

/**
 * Everything that an agent project can be made of.
 */
export type Catalog = { 
/**
 * The first is the default.
 */
frameworks: Array<FrameworkInfo>, tools: Array<ToolInfo>, providers: Array<AgentProvider>, 
/**
 * Folders that were left out, and why.
 */
broken: Array<BrokenFolder>, };

export type ChangeKind = "feature" | "fix" | "refactor" | "upkeep";

export type ChangeSettings = { 
/**
 * New values by dotted name, such as `budget.usd`. Null resets a setting, or all of `connections.NAME`.
 */
changes: Record<string, string | number | boolean | null>, };

export type ChangedTest = { 
/**
 * As it was in the test report, which is how `--accept` takes it.
 */
name: string, accepted: boolean, };

export type CheckReadiness = { language: string, 
/**
 * The user's setting, if absent.
 */
sandbox?: SandboxChoice, };

/**
 * A spec, as a value or as text.
 */
export type CheckSpec = { spec?: ProjectSpec, 
/**
 * JSON or YAML. Findings then have lines and columns.
 */
text?: string, 
/**
 * The form of the reply's `text`; JSON, if absent.
 */
format?: SpecFormat, };

export type Clue = { about: ClueSubject, 
/**
 * What was decided, such as `agents`, `langgraph` or `web_search`.
 */
value: string, 
/**
 * The prompt's own words.
 */
words: string, };

export type ClueSubject = "kind" | "framework" | "language" | "provider" | "tool" | "feature";

export type CompareVersions = { id: string, 
/**
 * The parent of `to`, if absent.
 */
from?: number, 
/**
 * The newest, if absent.
 */
to?: number, };

export type Comparison = { 
/**
 * Null for a first version, which is compared with nothing.
 */
from: number | null, to: number, changes: Array<FileChange>, };

export type Complexity = "simple" | "moderate" | "complex";

export type ConnectionSettings = { 
/**
 * The name of a built-in connection whose API this one speaks; `compatible` unless set.
 */
api: string | null, url: string | null, 
/**
 * The environment variable that may hold its key.
 */
key_variable: string | null, 
/**
 * The context in tokens: what Ollama is asked for, or what another server is known to have.
 */
context: number | null, 
/**
 * Whether its models are given tools, whatever the server says. With `true`, Ollama's must use them.
 */
tools: boolean | null, 
/**
 * Whether its models take images, whatever the server or the price table says.
 */
vision: boolean | null, 
/**
 * How its models are worked with, in place of the guess from their names and sizes.
 */
profile: ProfileName | null, 
/**
 * The longest silence to wait out.
 */
timeout_seconds: number | null, 
/**
 * A watsonx region, such as `eu-de`, in place of a URL.
 */
region: string | null, 
/**
 * The watsonx project that pays for calls.
 */
project: string | null, 
/**
 * Or the watsonx deployment space.
 */
space: string | null, 
/**
 * Where a watsonx key is exchanged for a token.
 */
token_url: string | null, };

export type ConnectionStatus = { name: string, title: string, api: string, url: string | null, built_in: boolean, 
/**
 * A server on this machine or its private network.
 */
local: boolean, needs_key: boolean, 
/**
 * Where its key comes from; null if it has none for this URL.
 */
key: KeySource | null, key_variable: string, 
/**
 * A local server has answered with a model; any other has all that a call needs, but was not asked.
 */
usable: boolean, problem: TenonError | null, 
/**
 * The model that is used when only the connection is named.
 */
default_model: string | null, };

export type ConnectionTest = { 
/**
 * How many models the server offers.
 */
models: number, };

/**
 * The tokens and money of some calls.
 */
export type Cost = { 
/**
 * An attempt that the model worked on counts, even if it failed. One that the server turned away does not.
 */
calls: number, input_tokens: number, 
/**
 * The part of `input_tokens` that the provider had cached.
 */
cached_tokens: number, 
/**
 * Answers and reasoning.
 */
output_tokens: number, 
/**
 * The tokens, in and out, that count against the budget's limit on tokens.
 */
metered_tokens: number, 
/**
 * Null if the price of any call is unknown.
 */
usd: number | null, 
/**
 * The money for the calls whose price is known.
 */
known_usd: number, 
/**
 * Some tokens were not reported by the server, and were worked out from the text's length.
 */
estimated: boolean, };

/**
 * The model that a run would use.
 */
export type CurrentModel = { label: string, context_tokens: number, has_tools: boolean, local: boolean, 
/**
 * Nobody chose it: it is the default of a provider that has a key, or was found on a local server.
 */
discovered: boolean, 
/**
 * Null if unknown.
 */
price: Price | null, };

/**
 * A prompt, and whatever the user chose outright.
 */
export type Detect = { prompt: string, kind?: Kind, framework?: string, language?: string, tools?: Array<string>, };

/**
 * What a prompt asks for.
 */
export type Detection = { kind: Kind, 
/**
 * An agent project's framework.
 */
framework: string | null, 
/**
 * A code project's language, if the prompt or an option names one.
 */
language: string | null, 
/**
 * A language that the prompt asks for and that no language pack covers, as it was typed.
 */
unsupported_language: string | null, 
/**
 * An agent project's tool templates.
 */
tools: Array<string>, 
/**
 * An agent project's roles, in the order in which they work.
 */
roles: Array<string>, complexity: Complexity, 
/**
 * The words that decided each of these. A default or an option has none.
 */
clues: Array<Clue>, };

export type Doctor = { sandboxes: Array<SandboxFinding>, toolchains: Array<ToolchainFinding>, models: Array<ModelFinding>, 
/**
 * Template folders that cannot be used.
 */
templates: Array<BrokenFolder>, 
/**
 * The data folder.
 */
data: string, cache: string, };

export type DraftFile = { path: string, 
/**
 * Null for a binary file.
 */
text: string | null, };

export type DuplicateProject = { id: string, name?: string, };

export type EditFiles = { id: string, edits: Array<FileEdit>, 
/**
 * The version that the user was looking at. A file that has changed since is not overwritten.
 */
base_version?: number, note?: string, };

export type Effort = "low" | "medium" | "high";

export type EmptiedTrash = { projects: number, bytes_freed: number, };

/**
 * The request of an operation that needs no input, or the reply of one that gives none.
 */
export type Empty = Record<symbol, never>;

export type EmptyTrash = { 
/**
 * Only this project.
 */
id?: string, };

/**
 * What a hint asks for, where it says so with a command or a flag. The window has its own words for each.
 */
export type ErrorAction = "add_key" | "add_model" | "allow_display" | "allow_more_time" | "change_request" | "choose_backup" | "choose_connection" | "choose_file" | "choose_folder" | "choose_kind" | "choose_model" | "choose_model_or_agents" | "choose_project" | "choose_sandbox" | "choose_version" | "clear_program_data" | "confirm_address" | "correct_plan" | "download_model" | "empty_trash" | "enter_key_separately" | "export_zip" | "free_space" | "name_language" | "raise_budget" | "raise_context" | "refine" | "refine_or_verify" | "replace_key" | "restore_backup" | "restore_from_trash" | "restore_or_refine" | "resume" | "resume_with_other_model" | "save_key_again" | "see_doctor" | "set_address" | "set_project" | "turn_off_tools" | "use_vision_model" | "wait_or_cancel";

/**
 * A stable name for what went wrong.
 */
export type ErrorCode = "address_changed" | "ambiguous_project" | "bad_answer" | "bad_backup" | "bad_base" | "bad_batch" | "bad_budget" | "bad_destination" | "bad_folder" | "bad_glob" | "bad_library" | "bad_limit" | "bad_name" | "bad_path" | "bad_prices" | "bad_project_settings" | "bad_receipt" | "bad_request" | "bad_root" | "bad_setting" | "bad_tag" | "bad_url" | "bad_user_settings" | "bad_variable" | "bad_zip" | "broken_language" | "broken_template" | "conflicting_options" | "damaged_file" | "empty_key" | "empty_model" | "empty_prompt" | "encrypted_pdf" | "entry_escapes" | "file_changed" | "file_exists" | "folder_not_empty" | "foreign_host" | "foreign_origin" | "half_deleted" | "install_failed" | "invalid_plan" | "invalid_spec" | "key_in_arguments" | "link_escapes" | "local_only" | "needs_desktop" | "needs_display" | "needs_model" | "newer_receipt" | "no_analysis" | "no_answer" | "no_files" | "no_git" | "no_mcp_client" | "no_reason" | "no_roots" | "no_server" | "no_single_file" | "no_spec" | "no_url" | "no_version" | "no_vision" | "not_a_folder" | "not_a_web_link" | "not_locked" | "not_text" | "not_waiting" | "nothing_to_import" | "nothing_to_resume" | "nothing_to_run" | "outside_roots" | "over_limit" | "pdf_without_text" | "port_in_use" | "port_unusable" | "run_active" | "several_parts" | "stale_edit" | "too_many_runs" | "unauthorized" | "unknown_connection" | "unknown_folder" | "unknown_framework" | "unknown_language" | "unknown_price" | "unknown_setting" | "unknown_tool" | "unportable_names" | "unreadable_file" | "unreadable_key" | "unset_variable" | "unsupported" | "wrong_method" | "wrong_plan" | "no_export" | "no_file" | "no_folder" | "no_project" | "no_question" | "no_run" | "not_in_trash" | "program_ended" | "project_in_trash" | "unknown_operation" | "unknown_route" | "bad_key" | "context_overflow" | "docker_lost" | "forbidden" | "key_for_other_host" | "no_credit" | "no_editor" | "no_image" | "no_key" | "no_keyring" | "no_model" | "no_model_fits" | "no_models" | "no_relay" | "no_sandbox" | "no_toolchain" | "no_tools" | "not_opened" | "not_running" | "provider_failing" | "rate_limited" | "refused" | "rejected" | "sandbox_unusable" | "timed_out" | "truncated" | "unknown_model" | "unreachable" | "unusable_reply" | "disk_full" | "export_cut_off" | "library_busy" | "library_damaged" | "library_io" | "library_replaced" | "library_too_new" | "library_unwritable" | "no_home" | "program_data" | "read_only" | "sandbox_folder" | "write_failed" | "cancelled" | "conflicts" | "out_of_budget" | "unusable_plan" | "internal";

/**
 * Whose move it is. Adapters turn this into an exit status or an HTTP status.
 */
export type ErrorKind = "input" | "not_found" | "unavailable" | "storage" | "stopped" | "internal";

/**
 * A request, and what its answer must be like.
 */
export type EvalSpec = { 
/**
 * The user's request.
 */
input: string, 
/**
 * Words that the answer must contain, in any letter case.
 */
expect: string, 
/**
 * Read `expect` as a description, and have a model judge whether the answer meets it.
 */
judge: boolean, };

export type Evidence = { kind: EvidenceKind, status: EvidenceStatus, 
/**
 * One sentence: what was seen, or why nothing could be.
 */
detail: string, };

export type EvidenceKind = "validators" | "tests" | "earlier_tests" | "locked_tests" | "requirements" | "stubs" | "mutants" | "tampering" | "entry_point" | "examples" | "review" | "agreement";

export type EvidenceStatus = "holds" | "missing" | "fails";

export type Example = { requirement: string, call: string, result: string, };

export type ExampleResult = { call: string, expected: string, 
/**
 * What the code gave, if it was run.
 */
actual: string | null, status: ExampleStatus, 
/**
 * The test that asserts it, if it was not run.
 */
test: string | null, };

export type ExampleStatus = "passed" | "failed" | "asserted" | "not_run";

export type ExportFormat = "folder" | "zip";

export type ExportProject = { id: string, 
/**
 * The newest, if absent.
 */
version?: number, 
/**
 * The setting, if absent.
 */
format?: ExportFormat, 
/**
 * The id of one of the project's folders, in place of the export folder of the settings.
 */
folder?: number, 
/**
 * Start a git repository in the folder, with the files as its first commit.
 */
git?: boolean, };

export type Exported = { id: string, name: string, version: number | null, format: ExportFormat, 
/**
 * The folder or ZIP.
 */
path: string, written: Array<ProjectPath>, removed: Array<ProjectPath>, 
/**
 * Files that differ from the project's because the user edited or removed them there.
 */
kept: Array<ProjectPath>, 
/**
 * New ones, and earlier ones that are still unresolved.
 */
conflicts: Array<MergeConflict>, 
/**
 * Anything else that the user should know, as sentences.
 */
notes: Array<string>, verdict: Verdict, basis: Basis | null, simulated: Array<string>, manual: Array<string>, unmet: Array<string>, assumptions: Array<string>, 
/**
 * Those that are open.
 */
questions: Array<Question>, };

export type Facet = { value: string, count: number, };

export type FileChange = { path: ProjectPath, change: FileChangeKind, binary: boolean, 
/**
 * Lines added; none for a binary file.
 */
added: number, removed: number, };

export type FileChangeKind = "added" | "removed" | "modified";

export type FileContents = { path: ProjectPath, size: number, executable: boolean, 
/**
 * Null unless the file is UTF-8 text.
 */
text: string | null, 
/**
 * The bytes of any other file, up to 5 MB.
 */
base64: string | null, };

export type FileEdit = { path: ProjectPath, 
/**
 * Null removes the file. It must be given, so that a misspelt field removes nothing.
 */
text: string | null, };

export type FileEntry = { path: ProjectPath, size: number, executable: boolean, 
/**
 * Only its owner may read it once it is exported.
 */
private: boolean, 
/**
 * The file's own path, if this one reaches it through a link.
 */
link: ProjectPath | null, 
/**
 * The receipt locks it, so a change to it is an amendment.
 */
locked: boolean, };

export type Finding = { severity: Severity, 
/**
 * The check that made it, such as `spec`, `syntax` or `security`.
 */
check: string, message: string, hint: string | null, path: string | null, 
/**
 * Counted from 1.
 */
line: number | null, 
/**
 * Counted from 1, in characters.
 */
column: number | null, 
/**
 * The field of a spec or plan, such as `tasks[2].agent_id`.
 */
field: string | null, };

/**
 * A part of the spec that only some frameworks can honour.
 */
export type FrameworkFeature = "serve_api" | "mcp_wrapper" | "choices" | "when" | "repeat" | "approval" | "chat" | "output" | "for_each" | "guardrail" | "handoffs" | "tool_approval" | "evals";

/**
 * A row of the capability matrix.
 */
export type FrameworkInfo = { 
/**
 * The name of its folder.
 */
id: string, name: string, description: string, 
/**
 * Phrases in a prompt that ask for it.
 */
keywords: Array<string>, 
/**
 * The first is the default.
 */
modes: Array<ArtifactMode>, 
/**
 * Those that the manifest lists, then all that speak one of its `protocols`. The first is the default.
 */
providers: Array<string>, 
/**
 * The protocols that it has a snippet for.
 */
protocols: Array<string>, 
/**
 * Every tool, unless the manifest has a list.
 */
tools: Array<string>, features: Array<FrameworkFeature>, 
/**
 * What single modes lack.
 */
limits: Array<ModeLimits>, 
/**
 * The most agents that one project can have, if the framework has such a limit.
 */
max_agents: number | null, };

/**
 * What a program may use beyond its sandbox. Grants never apply to checks.
 */
export type Grants = { net?: boolean, 
/**
 * `NAME`, for one of the user's variables or a stored key, or `NAME=value`.
 */
env?: Array<string>, 
/**
 * Ports to open on this machine's loopback. The first is also given as `PORT`.
 */
ports?: Array<number>, 
/**
 * Consent to run it outside the sandbox, where it can open windows.
 */
display?: boolean, };

export type GuideRun = { 
/**
 * A run's id, or a project's for its latest run.
 */
id: string, text: string, };

export type ImportZip = { 
/**
 * The archive's file name.
 */
name: string, base64: string, };

export type Imported = { left_out: Array<LeftOut>, 
/**
 * The version that the verdict and the fields below belong to.
 */
shown_version: number | null, prompt: string, plan: JsonValue | null, model: string | null, spend: Spend | null, assessment: Assessment, files: Array<FileEntry>, 
/**
 * Last used first.
 */
folders: Array<KnownFolder>, id: string, name: string, description: string, kind: Kind, language: string | null, framework: string | null, tags: Array<string>, starred: boolean, 
/**
 * The newest version; null until a run has finished one.
 */
version: number | null, run: LatestRun | null, created_at: number, updated_at: number, trashed_at: number | null, verdict: Verdict, basis: Basis | null, simulated: Array<string>, manual: Array<string>, unmet: Array<string>, assumptions: Array<string>, 
/**
 * Those that are open.
 */
questions: Array<Question>, };

export type InputSpec = { name: string, description: string, 
/**
 * The value when none is given.
 */
default: string | null, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type KeySource = "environment" | "keyring";

/**
 * The two kinds of project.
 */
export type Kind = "agents" | "code";

/**
 * A folder that the project was exported to or imported from.
 */
export type KnownFolder = { id: number, path: string, 
/**
 * The project was imported from it.
 */
source: boolean, used_at: number, };

export type LanguageName = { id: string, name: string, };

export type LatestRun = { id: string, state: RunState, };

export type LeftOut = { 
/**
 * A folder's path ends in `/`.
 */
path: string, reason: string, };

/**
 * What there is to filter by.
 */
export type LibraryOverview = { projects: number, starred: number, trashed: number, tags: Array<Facet>, languages: Array<Facet>, frameworks: Array<Facet>, };

/**
 * A library or a backup that was read whole and found sound.
 */
export type LibraryReport = { path: string, format: number, projects: number, versions: number, bytes: number, };

export type ListProjects = { 
/**
 * Words, or their starts, in the name, description, tags, prompts or file paths. It has no syntax.
 */
query?: string, kind?: Kind, language?: string, framework?: string, verdict?: Verdict, tag?: string, starred?: boolean, 
/**
 * List the trash instead.
 */
trashed?: boolean, sort?: ProjectOrder, offset?: number, 
/**
 * Every match, if absent.
 */
limit?: number, };

export type ListRuns = { project?: string, 
/**
 * Only those that are running or waiting.
 */
active?: boolean, offset?: number, 
/**
 * Every run, if absent.
 */
limit?: number, };

export type ListVersions = { id: string, offset?: number, 
/**
 * Every version, if absent.
 */
limit?: number, };

/**
 * The model that the project's agents call.
 */
export type LlmSpec = { 
/**
 * A provider that the framework supports; see `tenon frameworks`.
 */
provider: string, 
/**
 * The model's name, as the provider spells it.
 */
model: string, temperature: number, };

/**
 * The factors by which a request costs more when its prompt has more than `above` tokens.
 */
export type LongPrompt = { above: number, input: number, output: number, };

/**
 * A file that both sides changed in ways that do not fit together.
 */
export type MergeConflict = { path: ProjectPath, 
/**
 * What happened, and where each side is now.
 */
detail: string, };

export type MissingPart = { what: string, 
/**
 * The command or the step that supplies it.
 */
fix: string, };

/**
 * What a framework has in its other modes, but not in this one.
 */
export type ModeLimits = { mode: ArtifactMode, without_features: Array<FrameworkFeature>, without_tools: Array<string>, 
/**
 * Names in braces that the framework itself replaces in an agent's or a task's text.
 */
replaces: Array<string>, };

/**
 * One line of the doctor's report.
 */
export type ModelFinding = { subject: string, ok: boolean, detail: string, hint: string | null, action?: ErrorAction, };

export type ModelListing = { 
/**
 * `CONNECTION/MODEL`
 */
label: string, id: string, 
/**
 * The context that calls would have.
 */
context_tokens: number | null, has_tools: boolean | null, size_bytes: number | null, 
/**
 * Null if unknown.
 */
price: Price | null, };

export type MutantScore = { tried: number, caught: number, survivors: Array<Survivor>, };

/**
 * Something that happened in this engine.
 */
export type Notice = { "type": "run", event: RunEvent, } | { "type": "library_changed" } | { "type": "download", name: string, status: string, done: number, total: number | null, } | { "type": "console", session: string, text: string, } | { "type": "console_closed", session: string, status: number | null, };

export type Outcome = "passed" | "failed" | "skipped" | "expected_failure";

export type Plan = { "kind": "agents", spec: ProjectSpec, } | { "kind": "code", analysis: Analysis, };

export type PlannedFile = { path: ProjectPath, purpose: string, 
/**
 * The file's public declarations, in its language, without bodies.
 */
interface: string, uses: Array<ProjectPath>, 
/**
 * The ids of the requirements that are tested through this file.
 */
requirements: Array<string>, };

export type PlannedPart = { 
/**
 * Empty for the project's root.
 */
folder: string, language: string, };

/**
 * USD per million tokens.
 */
export type Price = { input: number, output: number, 
/**
 * For input that is read from the provider's cache.
 */
cached: number, 
/**
 * For input that is written to it.
 */
cache_write: number, long: LongPrompt | null, };

export type ProfileName = "small" | "capable";

export type ProgramInput = { session: string, text: string, 
/**
 * End the program's input after this text.
 */
close?: boolean, };

export type ProgramSession = { session: string, };

export type ProgramStarted = { 
/**
 * Names the program in notices, which may arrive before this reply does.
 */
session: string, sandbox: string, 
/**
 * What the user should know, as sentences.
 */
notes: Array<string>, };

/**
 * A project with one of its versions, or with its run's draft if it has none.
 */
export type Project = { 
/**
 * The version that the verdict and the fields below belong to.
 */
shown_version: number | null, prompt: string, plan: JsonValue | null, model: string | null, spend: Spend | null, assessment: Assessment, files: Array<FileEntry>, 
/**
 * Last used first.
 */
folders: Array<KnownFolder>, id: string, name: string, description: string, kind: Kind, language: string | null, framework: string | null, tags: Array<string>, starred: boolean, 
/**
 * The newest version; null until a run has finished one.
 */
version: number | null, run: LatestRun | null, created_at: number, updated_at: number, trashed_at: number | null, verdict: Verdict, basis: Basis | null, simulated: Array<string>, manual: Array<string>, unmet: Array<string>, assumptions: Array<string>, 
/**
 * Those that are open.
 */
questions: Array<Question>, };

export type ProjectDownload = { file_name: string, 
/**
 * The ZIP.
 */
base64: string, 
/**
 * The conflicts that its files still hold.
 */
conflicts: Array<MergeConflict>, };

export type ProjectOrder = "best" | "updated" | "created" | "name";

export type ProjectPage = { projects: Array<ProjectSummary>, 
/**
 * More matches follow this page.
 */
more: boolean, };

/**
 * A relative path with `/` between its parts, which cannot leave the project on any system.
 */
export type ProjectPath = string;

/**
 * An agent project: who the agents are, what they do, in which order, and with which tools.
 */
export type ProjectSpec = { 
/**
 * The project's name, in lower case with hyphens.
 */
name: string, 
/**
 * What the project is for.
 */
description: string, 
/**
 * The project's version, as Python packages write it.
 */
version: string, 
/**
 * Notes of your own. They are kept in the project's spec and have no other effect.
 */
metadata: { [key in string]: JsonValue }, template_tier: TemplateTier, 
/**
 * A framework from `tenon frameworks`.
 */
framework: string, artifact_mode: ArtifactMode, llm: LlmSpec, 
/**
 * Values given when the project runs. `{name}` in a text stands for the input of that name.
 */
inputs: Array<InputSpec>, agents: Array<AgentSpec>, tasks: Array<TaskSpec>, tools: Array<ToolSpec>, runtime: RuntimeSpec, 
/**
 * Cases that the project's own command runs against its real model.
 */
evals: Array<EvalSpec>, 
/**
 * Parts of the request that the spec cannot express.
 */
unmet: Array<string>, };

/**
 * A project as a list shows it. Times are milliseconds since 1970.
 */
export type ProjectSummary = { id: string, name: string, description: string, kind: Kind, language: string | null, framework: string | null, tags: Array<string>, starred: boolean, 
/**
 * The newest version; null until a run has finished one.
 */
version: number | null, run: LatestRun | null, created_at: number, updated_at: number, trashed_at: number | null, verdict: Verdict, basis: Basis | null, simulated: Array<string>, manual: Array<string>, unmet: Array<string>, assumptions: Array<string>, 
/**
 * Those that are open.
 */
questions: Array<Question>, };

export type ProjectVariable = { name: string, description: string, 
/**
 * Whether the project works with it unset.
 */
optional: boolean, };

/**
 * How a requirement can be shown to hold.
 */
export type Proof = "test" | "simulated" | "manual";

export type ProviderAddress = { 
/**
 * The environment variable that gives it.
 */
variable: string, 
/**
 * With none, the variable must be set.
 */
default: string | null, };

export type PullModel = { 
/**
 * A name in Ollama's library, which may follow the name of a connection to Ollama and a slash.
 */
model: string, };

export type PullProject = { id: string, 
/**
 * The id of one of the project's folders; the last used, if absent.
 */
folder?: number, };

export type Question = { 
/**
 * `Q1`, `Q2` and so on.
 */
id: string, text: string, 
/**
 * The answers to choose from, starting with what the code gives now. Another may be given too.
 */
options: Array<string>, 
/**
 * The call whose result is asked for, if the question is of that kind.
 */
call?: string, answer?: string, };

export type ReadFile = { id: string, path: ProjectPath, version?: number, };

/**
 * Whether code in a language can be run here.
 */
export type Readiness = { 
/**
 * `bubblewrap`, `seatbelt`, `docker` or `none`. Null if nothing can be run.
 */
sandbox: string | null, isolated: boolean, 
/**
 * What that sandbox really enforces.
 */
guarantees: Array<string>, missing: Array<MissingPart>, best_verdict: Verdict, 
/**
 * All of this in a sentence or two.
 */
summary: string, };

/**
 * A spec, as a value or as text.
 */
export type RenderSpec = { spec?: ProjectSpec, text?: string, 
/**
 * One script, with its dependencies inline, in place of a project.
 */
single_file?: boolean, };

/**
 * One change that the normaliser made. Repairs are shown to the user, and never written into the project.
 */
export type Repair = { 
/**
 * The field as it was written, such as `tasks[2].id`.
 */
field: string, message: string, line: number | null, column: number | null, };

export type Requirement = { 
/**
 * `R1`, `R2` and so on. A test names its requirement: `test_r1_empty`, `TestR1Empty`, `"R1: empty"`.
 */
id: string, text: string, proof: Proof, 
/**
 * How to try it by hand, if it is `manual`.
 */
steps: string | null, 
/**
 * The names of its tests when they were locked.
 */
tests: Array<string>, 
/**
 * Their files, if those names do not hold its id, as in a project that Tenon did not make.
 */
test_files?: Array<string>, 
/**
 * It mends a fault, so one of its tests must fail on the code from before the change.
 */
is_fix?: boolean, };

export type RequirementResult = { id: string, text: string, status: RequirementStatus, 
/**
 * The names of its tests, as in the test report.
 */
tests: Array<string>, 
/**
 * How to try it by hand.
 */
steps: string | null, };

export type RequirementStatus = "passed" | "simulated" | "manual" | "untested" | "failed";

export type RestoreVersion = { id: string, version: number, };

export type ResumeRun = { 
/**
 * A run's id, or a project's for its latest run.
 */
id: string, 
/**
 * For a run that waits: its plan as the user edited it.
 */
plan?: Plan, 
/**
 * Another model, sandbox or budget. A limit counts from here on.
 */
options?: RunOptions, 
/**
 * A word for the agents, as for `guide_run`.
 */
guidance?: string, };

export type RunEvent = { run: string, 
/**
 * Counts a run's stored events from 1. A `delta` is not stored, and repeats the number before it.
 */
seq: number, 
/**
 * Milliseconds since 1970.
 */
at: number, } & ({ "kind": "stage", stage: Stage, round: number | null, } | { "kind": "note", text: string, } | { "kind": "planned", repairs: Array<Repair>, unmet: Array<string>, } | { "kind": "call_started", role: string, model: string, } | { "kind": "delta", text: string, } | { "kind": "waiting", seconds: number, reason: string, } | { "kind": "call_finished", role: string, input_tokens: number, output_tokens: number, usd: number | null, } | { "kind": "files", paths: Array<string>, reason: string, } | { "kind": "tests", report: TestReport, } | { "kind": "ended", state: RunState, verdict: Verdict | null, error: TenonError | null, });

export type RunEvents = { id: string, 
/**
 * The number of the last event that the caller has; 0 for all.
 */
after: number, offset?: number, 
/**
 * Every event, if absent.
 */
limit?: number, };

export type RunId = { 
/**
 * A run's id, or a project's for its latest run.
 */
id: string, };

export type RunInfo = { id: string, project: string, 
/**
 * The project's name.
 */
title: string, prompt: string, state: RunState, plan: Plan | null, spend: Spend, budget: Budget, 
/**
 * Of the version that the run made.
 */
verdict: Verdict | null, 
/**
 * What it answered, if the request was a question about the project.
 */
answer?: string, 
/**
 * What the user has to decide: before anything is changed, or about the version that the run made.
 */
questions?: Array<Question>, 
/**
 * Why it stopped.
 */
error: TenonError | null, 
/**
 * Milliseconds since 1970.
 */
started_at: number, 
/**
 * The time that it has spent running, as of its last step.
 */
elapsed_ms: number, };

export type RunOptions = { kind?: Kind, framework?: string, language?: string, 
/**
 * In place of the tools that the prompt suggests.
 */
tools?: Array<string>, 
/**
 * `PROVIDER/MODEL`, for every role.
 */
model?: string, base_url?: string, 
/**
 * Plan an agent project from keywords alone.
 */
no_llm?: boolean, 
/**
 * Ask the planner again, even if its answer is cached.
 */
fresh?: boolean, 
/**
 * Skip the drafts, the Reviewer and the mutants.
 */
quick?: boolean, 
/**
 * How much to spend on doubt; `medium` if absent.
 */
effort?: Effort, 
/**
 * `PROVIDER/MODEL`, for the drafts alone.
 */
draft_model?: string, 
/**
 * Keep the first and the final code under `.tenon/`.
 */
history?: boolean, sandbox?: SandboxChoice, budget_usd?: number, max_calls?: number, max_tokens?: number, max_minutes?: number, };

export type RunState = "running" | "waiting" | "stopped" | "done";

/**
 * How the project is served, besides one run on the command line.
 */
export type RuntimeSpec = { 
/**
 * Add an HTTP API.
 */
serve_api: boolean, 
/**
 * Add an MCP server that offers the project as a tool.
 */
mcp_wrapper: boolean, mcp_port: number, 
/**
 * Where the API answers health checks.
 */
healthcheck_path: string, 
/**
 * Make each run a turn of a conversation, which is kept in SQLite.
 */
chat: boolean, };

export type SandboxChoice = "auto" | "docker" | "native" | "none";

export type SandboxFinding = { name: string, usable: boolean, detail: string, fix: string | null, 
/**
 * What it really enforces here.
 */
guarantees: Array<string>, };

/**
 * It can be read from JSON, but neither written to it nor printed.
 */
export type SetKey = { connection: string, key: string, 
/**
 * The server that the key is for, if not the connection's own.
 */
base_url?: string, };

export type Settings = { 
/**
 * The default model, as `CONNECTION/MODEL`.
 */
model: string | null, 
/**
 * Another model for some roles.
 */
roles: { [key in string]: string }, 
/**
 * The user's own connections, and changes to the built-in ones.
 */
connections: { [key in string]: ConnectionSettings }, budget: Budget, sandbox: SandboxChoice, 
/**
 * The Docker network for the steps that may use one.
 */
docker_network: string, export_folder: string | null, export_format: ExportFormat, 
/**
 * The command that opens a folder in the user's editor.
 */
editor: string | null, theme: Theme, };

export type Severity = "error" | "warning";

/**
 * How to show that the real entry point runs.
 */
export type Smoke = { "kind": "library" } | { "kind": "command", args: Array<string>, stdin: string, } | { "kind": "terminal", args: Array<string>, stdin: string, } | { "kind": "server", args: Array<string>, path: string, };

export type SpecCheck = { 
/**
 * The normalised spec, or null if it was refused.
 */
spec: ProjectSpec | null, 
/**
 * The same as text.
 */
text: string | null, repairs: Array<Repair>, findings: Array<Finding>, };

export type SpecFormat = "json" | "yaml";

export type SpecPreview = { files: Array<DraftFile>, 
/**
 * Always null: nothing is stored in the library.
 */
id: string | null, name: string, repairs: Array<Repair>, verdict: Verdict, basis: Basis | null, 
/**
 * The verdict in plain words, naming whatever fails or is missing.
 */
summary: string, evidence: Array<Evidence>, findings: Array<Finding>, requirements: Array<RequirementResult>, 
/**
 * The user's examples, each with what the code gave.
 */
examples: Array<ExampleResult>, tests: TestReport | null, 
/**
 * The tests that failed before the change too.
 */
already_failing?: Array<string>, 
/**
 * The tests that pass and fail by chance, before the change and after it.
 */
flaky?: Array<string>, 
/**
 * The earlier tests that the change took away or altered, and that only the user can let go.
 */
changed_tests?: Array<ChangedTest>, 
/**
 * The product's files whose code the change added, altered or removed.
 */
changed_source?: Array<string>, mutants: MutantScore | null, amendments: Array<Amendment>, 
/**
 * Requirements tested only against a fake of an outside service.
 */
simulated: Array<string>, 
/**
 * Requirements that a person has to try.
 */
manual: Array<string>, 
/**
 * Parts of the request that the project does not meet.
 */
unmet: Array<string>, 
/**
 * What the plan took for granted, beyond the request.
 */
assumptions: Array<string>, 
/**
 * What the user has yet to decide.
 */
questions: Array<Question>, 
/**
 * The checks that the run left out or could not use, which do not count against it.
 */
skipped?: Array<string>, 
/**
 * The sandbox that gathered the evidence, if anything was run.
 */
sandbox: string | null, 
/**
 * What that sandbox really enforced.
 */
guarantees: Array<string>, 
/**
 * The evidence was gathered with `--sandbox none`.
 */
without_isolation: boolean, 
/**
 * The packages that were installed, with their versions.
 */
dependencies: Array<string>, 
/**
 * What the entry point printed: its start and end, when long.
 */
printed?: string, rules_version: number, 
/**
 * SHA-256 over the files that were judged, their reports aside.
 */
files_hash: string | null, };

/**
 * A run's cost, in all and by role.
 */
export type Spend = { roles: { [key in string]: Cost }, 
/**
 * An attempt that the model worked on counts, even if it failed. One that the server turned away does not.
 */
calls: number, input_tokens: number, 
/**
 * The part of `input_tokens` that the provider had cached.
 */
cached_tokens: number, 
/**
 * Answers and reasoning.
 */
output_tokens: number, 
/**
 * The tokens, in and out, that count against the budget's limit on tokens.
 */
metered_tokens: number, 
/**
 * Null if the price of any call is unknown.
 */
usd: number | null, 
/**
 * The money for the calls whose price is known.
 */
known_usd: number, 
/**
 * Some tokens were not reported by the server, and were worked out from the text's length.
 */
estimated: boolean, };

export type Stage = "plan" | "render" | "install" | "write_tests" | "write_code" | "test" | "repair" | "compare" | "review" | "check" | "save";

export type StartProgram = { id: string, version?: number, args?: Array<string>, grants?: Grants, sandbox?: SandboxChoice, 
/**
 * Start without the files that its earlier runs wrote, and keep none that this one writes.
 */
fresh?: boolean, };

export type StartRun = { 
/**
 * May be empty only beside a `plan`.
 */
prompt?: string, attachments?: Array<Attachment>, 
/**
 * Build this plan instead of making one.
 */
plan?: Plan, 
/**
 * Refine this project instead of making a new one.
 */
project?: string, 
/**
 * In a refinement, only files that match one of these globs may change.
 */
only?: Array<string>, 
/**
 * Wait, once there is a plan, until the run is resumed.
 */
review_plan?: boolean, 
/**
 * What the user adds to the prompt, and that outranks the plan. `guide_run` appends to it.
 */
guidance?: Array<string>, options?: RunOptions, };

export type SuggestedModel = { 
/**
 * Its name in Ollama's library.
 */
model: string, download_bytes: number, 
/**
 * What a machine needs to run it.
 */
memory_bytes: number, };

export type Suggestion = { 
/**
 * What this machine has.
 */
memory_bytes: number, 
/**
 * Null if no useful model fits.
 */
suggestion: SuggestedModel | null, };

/**
 * A deliberate fault that no test noticed.
 */
export type Survivor = { path: string, line: number, before: string, after: string, };

/**
 * Do the task once for each item of a list in an earlier task's typed answer.
 */
export type TaskForEach = { 
/**
 * The id of a task that has `output`.
 */
task: string, 
/**
 * The property that holds the list, with dots for one further in. Empty if the answer is the list.
 */
field: string, 
/**
 * The most items that are worked on. The answer says how many were left out.
 */
max: number, };

/**
 * A rule that a model checks each answer against. An answer that breaks it goes back.
 */
export type TaskGuardrail = { rule: string, 
/**
 * The most answers that are tried. If the last breaks the rule too, the run stops.
 */
max: number, };

/**
 * Go back to an earlier task until this one makes a certain choice.
 */
export type TaskRepeat = { 
/**
 * The id of the task to go back to: this one, or one that it depends on, directly or not.
 */
from: string, 
/**
 * The choice that ends the loop.
 */
until: string, 
/**
 * The most times that this task runs.
 */
max: number, };

export type TaskSpec = { id: string, 
/**
 * What the agent is asked to do.
 */
description: string, 
/**
 * The id of the agent that does it.
 */
agent_id: string, 
/**
 * What a good answer looks like.
 */
expected_output: string, 
/**
 * The ids of the tasks that finish first. This task sees their answers.
 */
depends_on: Array<string>, 
/**
 * The task chooses one of these: on the last line of its answer, or in a field of a typed one.
 */
choices: Array<string>, when: TaskWhen | null, repeat: TaskRepeat | null, 
/**
 * A person must agree before the task runs. With nobody to ask, the project stops.
 */
approval: boolean, 
/**
 * The JSON Schema of a typed answer. An answer that does not fit it is asked for again.
 */
output: { [key in string]: JsonValue } | null, for_each: TaskForEach | null, guardrail: TaskGuardrail | null, };

/**
 * Run only if an earlier task made this choice. A skipped task counts as finished.
 */
export type TaskWhen = { 
/**
 * The id of a task that has `choices`.
 */
task: string, 
/**
 * One of that task's choices.
 */
is: string, };

/**
 * `production` adds a Dockerfile, a CI workflow, logging and retries.
 */
export type TemplateTier = "starter" | "production";

export type TenonError = { kind: ErrorKind, code: ErrorCode, 
/**
 * What happened, as a sentence.
 */
message: string, 
/**
 * What to do next, as a sentence for the command line.
 */
hint: string, action?: ErrorAction, 
/**
 * The separate faults, where there are several or they have a place.
 */
findings: Array<Finding>, };

export type TestCase = { 
/**
 * As the runner names it; unique in its report.
 */
name: string, outcome: Outcome, 
/**
 * Why it failed or was skipped, with the values that the runner showed.
 */
message: string | null, path: string | null, line: number | null, };

export type TestReport = { status: TestStatus, tests: Array<TestCase>, 
/**
 * What the runner printed; its start and end when long.
 */
output: string, 
/**
 * The command's exit status, where it wrote no report.
 */
exit_status?: number, 
/**
 * What Tenon could not set up, or which of its limits stopped the run, with the next step.
 */
prevented?: string, };

/**
 * How the test command ended.
 */
export type TestStatus = "finished" | "build_failed" | "timed_out" | "crashed" | "no_report" | "no_tests";

export type Theme = "system" | "light" | "dark";

export type ToolInfo = { 
/**
 * The name of its folder, and a spec's `template`.
 */
id: string, name: string, 
/**
 * What it does, for the user and for the model.
 */
description: string, 
/**
 * Phrases in a prompt that ask for it.
 */
keywords: Array<string>, 
/**
 * The settings that a spec may give.
 */
inputs: Array<ToolInput>, 
/**
 * Whether the user must still write its body.
 */
unmet: boolean, };

export type ToolInput = { name: string, description: string, kind: ToolInputKind, 
/**
 * The only values allowed; any, if empty.
 */
choices: Array<string>, 
/**
 * With none, a spec must give a value.
 */
default: JsonValue | null, 
/**
 * Another input that cannot be given together with this one.
 */
excludes: string | null, };

export type ToolInputKind = "text" | "list" | "command" | "variable" | "folder" | "url";

export type ToolSpec = { 
/**
 * The name by which agents and the model know the tool.
 */
id: string, 
/**
 * A tool from `tenon frameworks`, such as `web_search`.
 */
template: string, 
/**
 * The template's settings.
 */
inputs: { [key in string]: JsonValue }, 
/**
 * A person must agree to each call, before it has any effect.
 */
approval: boolean, 
/**
 * For a `custom` tool, the JSON Schema of its arguments. With none, it takes one text.
 */
parameters: { [key in string]: JsonValue } | null, };

/**
 * A language's programs on this machine. Docker needs none of them.
 */
export type ToolchainFinding = { language: string, name: string, usable: boolean, detail: string, fix: string | null, image: string, };

/**
 * What is absent stays as it is.
 */
export type UpdateProject = { id: string, name?: string, description?: string, 
/**
 * Replaces all of its tags.
 */
tags?: Array<string>, add_tags?: Array<string>, remove_tags?: Array<string>, starred?: boolean, };

/**
 * A project after a merge.
 */
export type UpdatedProject = { 
/**
 * A version was added.
 */
changed: boolean, conflicts: Array<MergeConflict>, left_out: Array<LeftOut>, 
/**
 * The version that the verdict and the fields below belong to.
 */
shown_version: number | null, prompt: string, plan: JsonValue | null, model: string | null, spend: Spend | null, assessment: Assessment, files: Array<FileEntry>, 
/**
 * Last used first.
 */
folders: Array<KnownFolder>, id: string, name: string, description: string, kind: Kind, language: string | null, framework: string | null, tags: Array<string>, starred: boolean, 
/**
 * The newest version; null until a run has finished one.
 */
version: number | null, run: LatestRun | null, created_at: number, updated_at: number, trashed_at: number | null, verdict: Verdict, basis: Basis | null, simulated: Array<string>, manual: Array<string>, unmet: Array<string>, assumptions: Array<string>, 
/**
 * Those that are open.
 */
questions: Array<Question>, };

export type Verdict = "verified" | "validated" | "unproven" | "failing" | "stopped" | "unchecked";

/**
 * A verdict that was computed afresh.
 */
export type Verification = { 
/**
 * Null for a folder.
 */
id: string | null, name: string, 
/**
 * The version that the verdict was stored on; null for a folder.
 */
version: number | null, verdict: Verdict, basis: Basis | null, 
/**
 * The verdict in plain words, naming whatever fails or is missing.
 */
summary: string, evidence: Array<Evidence>, findings: Array<Finding>, requirements: Array<RequirementResult>, 
/**
 * The user's examples, each with what the code gave.
 */
examples: Array<ExampleResult>, tests: TestReport | null, 
/**
 * The tests that failed before the change too.
 */
already_failing?: Array<string>, 
/**
 * The tests that pass and fail by chance, before the change and after it.
 */
flaky?: Array<string>, 
/**
 * The earlier tests that the change took away or altered, and that only the user can let go.
 */
changed_tests?: Array<ChangedTest>, 
/**
 * The product's files whose code the change added, altered or removed.
 */
changed_source?: Array<string>, mutants: MutantScore | null, amendments: Array<Amendment>, 
/**
 * Requirements tested only against a fake of an outside service.
 */
simulated: Array<string>, 
/**
 * Requirements that a person has to try.
 */
manual: Array<string>, 
/**
 * Parts of the request that the project does not meet.
 */
unmet: Array<string>, 
/**
 * What the plan took for granted, beyond the request.
 */
assumptions: Array<string>, 
/**
 * What the user has yet to decide.
 */
questions: Array<Question>, 
/**
 * The checks that the run left out or could not use, which do not count against it.
 */
skipped?: Array<string>, 
/**
 * The sandbox that gathered the evidence, if anything was run.
 */
sandbox: string | null, 
/**
 * What that sandbox really enforced.
 */
guarantees: Array<string>, 
/**
 * The evidence was gathered with `--sandbox none`.
 */
without_isolation: boolean, 
/**
 * The packages that were installed, with their versions.
 */
dependencies: Array<string>, 
/**
 * What the entry point printed: its start and end, when long.
 */
printed?: string, rules_version: number, 
/**
 * SHA-256 over the files that were judged, their reports aside.
 */
files_hash: string | null, };

export type Verify = { 
/**
 * The project's id, the start of it, or its name.
 */
id: string, 
/**
 * By default, the one in the settings.
 */
sandbox?: SandboxChoice, 
/**
 * Try no mutants, which leaves a code project `unproven` at best.
 */
quick?: boolean, 
/**
 * Earlier tests, or their files, that a change may remove, skip or alter.
 */
accept?: Array<string>, };

export type Version = { 
/**
 * Counted from 1.
 */
number: number, 
/**
 * The version that it changed.
 */
parent: number | null, 
/**
 * The version that it is judged against, on the basis `change`.
 */
baseline: number | null, origin: VersionOrigin, prompt: string, 
/**
 * What changed, where no prompt asked for it.
 */
note: string, model: string | null, spend: Spend | null, 
/**
 * The run that made it, whose events are its history.
 */
run: string | null, template_hash: string | null, 
/**
 * The storage format that it was written in.
 */
format: number, created_at: number, verdict: Verdict, basis: Basis | null, simulated: Array<string>, manual: Array<string>, unmet: Array<string>, assumptions: Array<string>, 
/**
 * Those that are open.
 */
questions: Array<Question>, };

/**
 * How a version came to be.
 */
export type VersionOrigin = "generated" | "refined" | "edited" | "imported" | "rerendered" | "restored" | "pulled";

export type WhichConnection = { connection: string, 
/**
 * In place of the connection's own URL.
 */
base_url?: string, };

export type WhichModel = { model?: string, base_url?: string, role?: string, };

export type WhichProject = { 
/**
 * The project's id, the start of its id, or its name.
 */
id: string, };

export type WhichVersion = { id: string, 
/**
 * The newest, if absent.
 */
version?: number, };

export type Operations = {
  catalog: { request: Empty; reply: Catalog };
  spec_schema: { request: Empty; reply: JsonValue };
  detect: { request: Detect; reply: Detection };
  check_spec: { request: CheckSpec; reply: SpecCheck };
  render: { request: RenderSpec; reply: SpecPreview };
  read_attachment: { request: Attachment; reply: Attachment };
  start_run: { request: StartRun; reply: RunInfo };
  resume_run: { request: ResumeRun; reply: RunInfo };
  answer_questions: { request: AnswerQuestions; reply: RunInfo };
  cancel_run: { request: RunId; reply: Empty };
  guide_run: { request: GuideRun; reply: RunInfo };
  get_run: { request: RunId; reply: RunInfo };
  list_runs: { request: ListRuns; reply: Array<RunInfo> };
  run_events: { request: RunEvents; reply: Array<RunEvent> };
  run_files: { request: RunId; reply: Array<DraftFile> };
  plan: { request: StartRun; reply: Plan };
  plan_diagram: { request: Plan; reply: string };
  amend_test: { request: AmendTest; reply: Project };
  verify: { request: Verify; reply: Verification };
  cancel_verify: { request: CancelVerify; reply: Empty };
  list_projects: { request: ListProjects; reply: ProjectPage };
  library_overview: { request: Empty; reply: LibraryOverview };
  get_project: { request: WhichVersion; reply: Project };
  read_file: { request: ReadFile; reply: FileContents };
  edit_files: { request: EditFiles; reply: Project };
  list_versions: { request: ListVersions; reply: Array<Version> };
  compare_versions: { request: CompareVersions; reply: Comparison };
  version_patch: { request: CompareVersions; reply: string };
  restore_version: { request: RestoreVersion; reply: Project };
  rerender_project: { request: WhichProject; reply: UpdatedProject };
  update_project: { request: UpdateProject; reply: ProjectSummary };
  duplicate_project: { request: DuplicateProject; reply: Project };
  trash_project: { request: WhichProject; reply: ProjectSummary };
  untrash_project: { request: WhichProject; reply: ProjectSummary };
  empty_trash: { request: EmptyTrash; reply: EmptiedTrash };
  import_zip: { request: ImportZip; reply: Imported };
  export_project: { request: ExportProject; reply: Exported };
  download_project: { request: WhichVersion; reply: ProjectDownload };
  version_conflicts: { request: WhichVersion; reply: Array<MergeConflict> };
  pull_project: { request: PullProject; reply: UpdatedProject };
  check_library: { request: Empty; reply: LibraryReport };
  get_settings: { request: Empty; reply: Settings };
  set_settings: { request: ChangeSettings; reply: Settings };
  list_connections: { request: Empty; reply: Array<ConnectionStatus> };
  set_key: { request: SetKey; reply: ConnectionStatus };
  delete_key: { request: WhichConnection; reply: ConnectionStatus };
  test_connection: { request: WhichConnection; reply: ConnectionTest };
  list_models: { request: WhichConnection; reply: Array<ModelListing> };
  current_model: { request: WhichModel; reply: CurrentModel | null };
  suggest_model: { request: Empty; reply: Suggestion };
  pull_model: { request: PullModel; reply: Empty };
  cancel_pull: { request: PullModel; reply: Empty };
  doctor: { request: Empty; reply: Doctor };
  readiness: { request: CheckReadiness; reply: Readiness };
  languages: { request: Empty; reply: Array<LanguageName> };
  start_program: { request: StartProgram; reply: ProgramStarted };
  program_input: { request: ProgramInput; reply: Empty };
  stop_program: { request: ProgramSession; reply: Empty };
};

export const BLANK_AGENT: AgentSpec = {"id":"","role":"","goal":"","backstory":"","tools":[],"llm_override":null,"handoffs":[]};
export const BLANK_EVAL: EvalSpec = {"input":"","expect":"","judge":false};
export const BLANK_FOR_EACH: TaskForEach = {"task":"","field":"","max":100};
export const BLANK_GUARDRAIL: TaskGuardrail = {"rule":"","max":3};
export const BLANK_INPUT: InputSpec = {"name":"","description":"","default":null};
export const BLANK_REPEAT: TaskRepeat = {"from":"","until":"","max":3};
export const BLANK_RUNTIME: RuntimeSpec = {"serve_api":false,"mcp_wrapper":false,"mcp_port":8080,"healthcheck_path":"/health","chat":false};
export const BLANK_TASK: TaskSpec = {"id":"","description":"","agent_id":"","expected_output":"","depends_on":[],"choices":[],"when":null,"repeat":null,"approval":false,"output":null,"for_each":null,"guardrail":null};
export const BLANK_TOOL: ToolSpec = {"id":"","template":"","inputs":{},"approval":false,"parameters":null};
