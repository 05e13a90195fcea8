//! Classes of English words. They are spelled with `s` for `z`, but for the names of products.
//!
//! A word that is in no list is never taken as met: an unknown verb needs a tool, and an unknown name or
//! phrase is unmet. So a word that is missing here makes the planner own up to too much, not too little.

pub(super) const JOINERS: &str = "and but then while plus finally also first next lastly afterwards";
pub(super) const PREPOSITIONS: &str = "of for to in on with from by at into about as using via or";
pub(super) const MODALS: &str = "can should will must would may shall could";
pub(super) const NEGATIVES: &str =
    "not no never don't dont doesn't doesnt isn't aren't wasn't can't cannot won't shouldn't mustn't hasn't";

/// The words that hold a sentence together, and ask for nothing.
pub(super) const GRAMMAR: &str = "a an the my our your their its his her some any all both each every either \
    neither this that these those it they them i i'd i'm i've we we're we'd me us you he she him one ones \
    another other others who which what where when whose how why whether and or nor but then so also too \
    plus while if unless until otherwise else before after once first second third next last finally lastly \
    afterwards of for to in on with from by at into onto about as using via through over under up out off \
    back between among across against within without per than like is are was were be been being am has have \
    had having do does did can should will must would may shall could not no never don't dont doesn't isn't \
    aren't only just very really well more most less there here please thanks thank hi hello etc e g such \
    again itself themselves way case instead rather even still now yet own same because since whatever \
    anything everything something someone always";

/// Words that are true of any agent project, and so are met by any plan.
pub(super) const ANY_PROJECT: &str = "want need create build make write generate design develop implement \
    set give scaffold try help let allow able use run work include consist support call base built power \
    host agent assistant chatbot bot copilot team crew squad swarm panel workflow pipeline graph flow system \
    project app application multi ai llm agentic autonomous simple small basic single new bare python \
    framework sdk model provider tool step task role member node stage order sequence sequential \
    sequentially follow result output answer response reply final user together collaborate done finish cli \
    command line terminal local locally specialist expose serve available mode style pattern loop right \
    appropriate correct accordingly depending go made access enable sub root main";

/// Work that a model does with text alone, besides the verbs of the activities.
pub(super) const TEXT_VERBS: &str = "accept act adapt adjust annotate anonymise apologise apply arrange ask \
    assemble assign behave break brief calculate caption challenge chat cheer chunk cite clarify cluster \
    coach comment compress conclude confirm consider contrast convince count cover craft criticise curate \
    decline decompose deduplicate defend define derive describe detail diagnose direct divide elaborate emit \
    encourage enrich enumerate examine expand figure fill finalise focus follow formulate frame greet group \
    guess guide hand handle highlight ignore imagine incorporate infer inform interview introduce invent \
    iterate join keep lead learn list manage map mark mask mention merge moderate name narrate narrow \
    normalise note oppose output oversee paraphrase pass personalise persuade pitch play point predict \
    pretend print prioritise prove qualify question quis quote rate reason rebut receive redact reflect \
    refuse reject repeat rephrase reply request respond restate restructure return reword rework roast say \
    shortlist show simplify simulate sketch skip speak specify split spot state stay stop structure study sum \
    supervise tailor take talk tell think tidy tighten tone transform triage trim tutor understand vote walk \
    warn weigh welcome work";

/// Verbs that surely have an effect, besides those of delivering.
pub(super) const EFFECTS: &str = "pay charge refund buy sell trade order transfer cancel delete remove \
    deploy push commit upload sync run execute restart reserve open close file text tweet forward move \
    insert invite block";

/// Words about the input, or about the manner and form of an answer. A task's instruction can see to these.
pub(super) const MANNER: &str = "tone style voice short brief concise long detail detailed friendly polite \
    formal informal casual professional plain clear funny witty warm helpful empathetic accurate honest word \
    sentence paragraph bullet heading headline title section table list markdown format citation cite source \
    reference example reason reasoning explanation summary language audience reader beginner child kid \
    expert level emoji hashtag score rating feedback persona character topic question input given take \
    receive paste provide enter text message request budget preference recommendation suggestion evidence \
    argument pro con introduction conclusion verse rhyme criteria rubric confidence";

pub(super) const LANGUAGES: &str = "english french spanish german italian portuguese dutch polish russian \
    ukrainian swedish danish norwegian finnish greek turkish arabic hebrew hindi bengali urdu chinese \
    mandarin japanese korean vietnamese thai indonesian latin british american";

/// Words with capitals that name nothing to connect to.
pub(super) const PLAIN_NAMES: &str = "i i'd i'm i've json yaml csv pdf sql http api rest mcp rag markdown \
    html xml latex python javascript \
    typescript java rust apis llms faqs urls pdfs csvs monday tuesday wednesday thursday friday saturday \
    sunday january february march april may june july august september october november december socratic \
    pydantic";

/// Products that people write in lower case or as initials, where nothing else shows that they are names.
const PRODUCTS: &str = "airtable anthropic arxiv asana autogen aws azure bigquery chatgpt chroma chromadb \
    claude cohere confluence crm deepseek discord dropbox dspy elasticsearch erp excel faiss gcp gdrive \
    gemini github gitlab gmail gpt gradio grok haystack hubspot huggingface imap instagram jira kafka \
    kubernetes langfuse langsmith linkedin llama llamaindex milvus mistral mongodb n8n neo4j notion openai \
    outlook pagerduty paypal pgvector pinecone qdrant reddit redis rss s3 salesforce sap sharepoint shopify \
    slack smolagents sms smtp snowflake spotify streamlit stripe supabase telegram trello twilio twitter \
    weaviate whatsapp wikipedia wordpress youtube zapier zendesk";

pub(super) fn is_product(lower_case: &str) -> bool {
    PRODUCTS.split(' ').any(|product| product == lower_case)
}

/// What a model writes, so that "a LinkedIn post" needs no LinkedIn.
pub(super) const WRITINGS: &str = "post tweet thread caption ad advert description script article essay \
    report brief summary story poem bio headline title copy newsletter content letter email message reply \
    response guide tutorial query manifest config formula code question research news overview advice tip \
    lesson analysis";

/// What a model cannot write.
pub(super) const ARTEFACTS: &str = "image picture photo logo illustration video audio podcast voiceover \
    chart plot slide slides deck spreadsheet pdf docx ticket issue event appointment account pr branch \
    card";

/// Facts that change, and that anyone can look up.
pub(super) const PUBLIC_FACTS: &str =
    "weather news flight hotel latest trending today tonight realtime currency";

/// Where a person's or a company's own data is kept.
pub(super) const STORES: &str = "inbox mailbox calendar spreadsheet repo repository codebase inventory \
    tracker helpdesk warehouse drive wiki channel bucket server cluster sensor camera feed";

/// Ways to meet a project other than its command line and its API.
pub(super) const INTERFACES: &str =
    "ui gui frontend dashboard interface widget microphone speech aloud streamlit gradio chainlit";

/// What a project cannot be given, since its input is text.
pub(super) const MEDIA: &str = "image picture photo screenshot video audio recording voicemail";
