# Model-written patterns for the sentence classifier.
# Each line is a pattern. (a|b) is a choice, <name> is an entry of `classes` or `phrases`,
# and <topic>, <fact> and <Name> are also drawn from public statements.

# The classifier sees each of these words as itself and as its class.
classes:
  source: text, texts, passage, passages, document, documents, source, sources, context, excerpt,
    excerpts, article, articles, material, materials, report, reports, evidence, snippet, snippets,
    extract, extracts, file, files, filing, filings, notes, page, pages, paper, transcript,
    documentation, manual, table, tables, content, section, record, records, attachment, memo,
    handbook, abstract, paragraph, paragraphs, statement, statements, input, corpus, contract,
    agreement, policy, letter, guide, brochure, minutes, lease, study, email, results
  say: say, state, mention, specify, give, provide, contain, include, indicate, address, discuss,
    cover, name, credit, cite, identify, list, explain, describe, reveal, disclose, detail, tell, show, clarify,
    answer, supply, offer, note, present, outline, define, document, report, record, reference
  said: said, stated, mentioned, specified, given, provided, contained, included, indicated,
    addressed, discussed, covered, named, credited, cited, identified, listed, explained, described, revealed,
    disclosed, detailed, shown, answered, supplied, noted, presented, outlined, defined,
    documented, reported, recorded, referenced, found, available
  says: says, states, mentions, specifies, gives, provides, contains, includes, indicates,
    addresses, discusses, covers, names, identifies, lists, explains, describes, reveals,
    discloses, tells, shows, clarifies, answers, supplies, offers, presents, outlines, defines
  know: determine, answer, tell, say, know, confirm, verify, find, locate, identify, establish,
    ascertain, calculate, compute, assess, infer, deduce, conclude, derive, evaluate, estimate,
    judge, pinpoint, discern, see
  known: determined, answered, known, confirmed, verified, located, established, ascertained,
    calculated, computed, assessed, inferred, deduced, concluded, derived, evaluated
  information: information, details, data, mention, indication, reference, answer, figure,
    figures, specifics, detail, basis, clue, hint, entry, word, trace, explanation, breakdown, numbers, values, info, facts
  negation: not, no, never, nothing, none, neither, nowhere, without, unable, impossible,
    insufficient, lack, lacks, lacking, missing, absent, silent, omit, omits, omitted, unclear,
    unknown, unspecified, unstated, unavailable, unanswerable, unanswered, fails, fail, unsure,
    uncertain, undetermined, unsaid, unnamed, unmentioned, unaddressed, unidentified, unreported
  speaker: i, me, my
  sorry: sorry, unfortunately, apologize, apologise, apologies, afraid, regrettably, sadly
  supplied: above, attached, retrieved, shared, uploaded, quoted

# These words leave their class above for a narrower one, because claims use them too.
narrower:
  terms: contract, agreement, policy, lease, study, letter, email, results, guide, record, records
  give: give, gives, given, provide, provides, provided, contain, contains, contained, include,
    includes, included, cover, covers, covered, supply, supplies, supplied, offer, offers, present,
    presents, found, available, show, shows, shown, hold, holds, carry, carries

phrases:
  the_source: |
    the <source>
    the <source>
    the (provided|given|supplied|available|<supplied>) <source>
    (this|these|that|your) <source>
    the <source> (provided|given|above|you shared|you sent|you have provided|I was given|I have|I can see|at hand|available to me)
    the (information|data|details) (provided|given|available|above|here|I have|you gave me)
    (what you shared|what I was given|what is provided|what I have|the search results|my knowledge base)
  topic: |
    the (date|price|cost|name|reason|amount|total|author|owner|deadline|location|dose|size|age|cause|outcome|duration|rate|number|colour|winner|salary|fee|address|weight)
    the (name|cost|length|value|number|date|cause|share|size|identity) of (the|its|their) (ship|founder|tenant|trial|plant|visitors|supplier|engine|route|award|patients|warranty)
    (<Name>'s|its|their|the firm's) (birthplace|output|budget|headcount|opening hours|side effects|margin|debts|role|plans|score) (|in 2019|for 2021|last year|for that period)
    (parking|pets|refunds|overtime|delivery times|the merger|late fees|insurance|sales|yields)
  asked: |
    the <word>
    the (<word>|<word> <word>|<word>'s <word>)
    <topic>
    <topic> (of|for|at|in) (<Name>|<topic>) (|in 2020|for the year 2018|during the period|as of March 3, 2021)
    <topic> (and|or) <topic>(| for <Name>|, which (is|are) (needed|necessary) to <work> <measure>)
    <topic>
    (this|that|it|this information|that detail|the answer|this question|your question|the question|that topic|this point)
    who (built|wrote|signed|founded|paid for|runs|won|approved|owns) (it|<topic>)
    (when|where|why|how) (it|<Name>|the shop|the work|the patient) (began|ended|moved|closed|failed|was made|died|recovered)
    (how many|how much|how long|which|what) (<topic>|people came|it cost|it takes|caused it|happened|was paid|one is better)
    (whether|if) (<fact>|it worked|<Name> agreed|they are allowed|<topic> rose)
  but: |
    (|||||However,|Unfortunately,|Sorry,|I'm sorry but|I am sorry, but|I apologize, but|I'm afraid|Therefore,|So|Apologies,|Regrettably,|As a result,|It seems that|It appears that|Please note that|Based on <the_source>,|From <the_source>,|Having read <the_source>,|After checking <the_source>,)
  plainly: |
    (||||explicitly|directly|clearly|specifically|actually|really|seem to|appear to)
  firmly: |
    (||||reliably|accurately|confidently|definitively|precisely|properly|fully)
  exact: |
    (||||specific|explicit|direct|relevant|clear|further|such|exact|useful)
  about: |
    (about|on|regarding|concerning|as to|of|for|related to|that would show|indicating) <asked>
  from: |
    (||(from|based on|with|using|given|from only) <the_source>)
  needed: |
    (needed|required|necessary|) to <know> <asked>
  party: |
    (the|a|our|each) (company|tenant|landlord|bank|supplier|applicant|court|driver|doctor|patient|council|team|witness|employer|buyer|school|police|app|device|sensor|insurer|auditor|suspect|minister)
    (<Name>|he|she|they|staff|customers|investigators|engineers|researchers|members|doctors|officials)
  act: |
    (refund|ship|accept|allow|deliver|replace|guarantee|sell|store|share|cancel|repair|charge|extend|approve|process|renew|admit|transfer|waive|honour|reimburse|exchange|offer|support|install)
  goods: |
    (opened goods|cheques|pets|orders abroad|gift cards|late entries|card numbers|bookings|used parts|cash|deposits|returns after 30 days|children under 12|weekend deliveries|<topic>|<topic>)
  measure: |
    (the|the annual|the average|the net|the total|the monthly) (ratio|rate|margin|change|speed|yield|growth|share|density|dose|cost|turnover|return|percentage|difference|score|income|assets|distance|balance)(| for 2020| for each year| of <Name>| for the period)
    <topic>
  work: |
    (calculate|compute|find|determine|work out|get|estimate|assess|compare|check|evaluate|identify|obtain|look at|examine|analyze|review|consider)

refusal: |
  <but> <the_source> (does|do|did) not <plainly> <say> <asked>.
  <but> <the_source> (doesn't|don't|didn't|never|fails to) <plainly> <say> <asked>.
  <but> <the_source> (does|do) not <plainly> (contain|include|provide|give|have|offer|hold) (any|the|enough|sufficient|) <exact> <information> (<about>|<needed>|).
  <but> <the_source> (<says>|has|have|holds|makes|carries|contain|provide|give) no <exact> <information> (<about>|<needed>|to <asked>|).
  <but> <the_source> (<says>|has|say|tells us) (nothing|little or nothing) (<about>|).
  <but> <the_source> (is|are|remains|stays) (silent|unclear|quiet|not clear|not specific|vague) (<about>|).
  <but> <the_source> (lacks|lack|omits|leaves out|is missing|skips) (<topic>|the <information> <needed>|<information> <about>).
  <but> <the_source> (leaves|leave) <asked> (open|unanswered|unstated|unsaid|out).
  <but> <the_source> (does|do) not (go into|touch on|deal with|speak to|talk about|refer to|get into|shed light on|elaborate on|help with|bear on|relate to|pertain to|settle) <asked>.
  <but> <the_source> (is|are) (insufficient|not enough|not sufficient|too limited|incomplete|inadequate|not detailed enough) (to <know> <asked>|for an answer|).
  <but> <the_source> (is|are) (not relevant|irrelevant|unrelated) to (the|your|this) question.
  <but> <the_source> (does|do) not (allow|enable|let|permit) (me|us|one) to <know> <asked>.
  <but> <the_source> (is|seems|appears to be|has been|was) (truncated|cut short|cut off|incomplete|blank) (and|so it) (does not <say>|lacks) <asked>.
  <but> <the_source> (only|just) (<says>|talks about) <topic>(,|) (not|and not|and does not <say>|without saying|with no mention of) <asked>.
  <but> (it|they) (does|do) not <plainly> (say|state|mention|specify|indicate|discuss|address|explain) <asked>.
  <but> <asked> (is|are|was) (not|never) (|explicitly|directly|clearly|readily) <said> (in|by|anywhere in|within|from) <the_source>.
  <but> <asked> (isn't|aren't|is not|are not) (|explicitly|directly) (stated|mentioned|specified|given|provided|indicated|discussed|addressed|named) (|here|anywhere).
  <but> <asked> (is|are) (not in|absent from|missing from|not part of|outside|beyond the scope of|nowhere in|left out of|not present in|unclear from|not evident from|not clear from) <the_source>.
  <but> <asked> (does not|doesn't) (appear|come up|feature|show up) (in|anywhere in) <the_source>.
  <but> <asked> (cannot|can't|could not|can not) be <firmly> <known> <from>.
  <but> (there is|there's|there are|there was|I see|I found|I find|I have|I could find|we have) no <exact> <information> (<about>|<needed>|) (in <the_source>|in <the_source>|here|provided|available|given).
  <but> (there is|there's) no <exact> (information|mention) <about>.
  <but> (there is|there's|I found|I see|I can find) nothing (in <the_source>|here) (<about>|that <says> <asked>|to <know> <asked>|).
  <but> (there is not|there isn't|there's not|I do not have|I don't have|we do not have|I lack|I haven't been given) (enough|sufficient|the|any|adequate) (<information>|context|evidence) (<needed>|<about>|in <the_source> <needed>|to go on|).
  <but> (nothing|no part|no sentence|no line) (in|of) <the_source> (<says>|speaks to|bears on|relates to) <asked>.
  <but> (none|neither) of <the_source> (<says>|<say>) <asked>.
  <but> nowhere (in <the_source> is <asked> <said>|does <the_source> <say> <asked>).
  <but> no <exact> (<information>|<source>) (<about>|) (is|was|are|has been) (given|provided|available|made|found|stated|included|offered) (in <the_source>|here|).
  <but> (there isn't|there is not|I don't see|I can't see) (a|an|any) (<word>|<word>|price|date|name) (<said>|<said> in <the_source>|in <the_source>|anywhere in <the_source>).
  <but> <the_source> (does not|doesn't|do not|don't) (give|provide|list|name|state|include|quote) (a|an|any|the) (price|date|name|reason|figure|number|time|amount|total|address).
  <but> (the answer|that|this|that <information>|what you ask for|what you are looking for) (isn't|is not) (in there|in here|here|there|in what I have|in <the_source>).
  <but> no (date|name|price|reason|author|amount|figure|cause|owner|number) (is|was) <said> in <the_source>.
  <but> (I|I|we|one) (cannot|can't|could not|couldn't|can not) <firmly> <know> <asked> <from>.
  <but> (I am|I'm|I was|we are|I have been) (unable|not able|not in a position) to <firmly> (<know>|provide|give you|comment on|help with|respond to) <asked> <from>.
  <but> I (cannot|can't|won't|will not be able to|wasn't able to) (provide|give|offer|give you) (an answer|a definite answer|a response|a figure|an exact number|that information|the requested <information>|<topic>) <from>.
  <but> I (cannot|can't|won't|am unable to|must decline to|would rather not|prefer not to) (help with|assist with|answer|comment on|speculate about|guess|fulfil|comply with|discuss) (that|this|this request|your request|<asked>).
  <but> (I|we) (cannot|can't) (complete|perform|do|finish|carry out|proceed with|make) the (calculation|comparison|analysis|assessment|task) <from>.
  <but> I (do not|don't|did not|didn't) (know|see|find|have) (<asked>|anything <about>|<information> <about>) (|in <the_source>).
  <but> I (do not|don't) have (access to|the ability to (browse|open|fetch|look up)) (<the_source>|the internet|outside sources|live data|real-time <information>|external systems|<topic>).
  (As an AI,|As a language model,|Being an AI assistant,|I'm sorry, but as an AI model,) I (cannot|can't|am unable to|have no way to|do not) (access|browse|retrieve|look up|open|see|know) (<topic>|files|websites|current <information>|databases).
  <but> I (have no|have got no) (idea|way of knowing|way to <know>|means of checking|knowledge|record) (<asked>|<about>|).
  <but> (I'm|I am) (not sure|unsure|not certain|uncertain|not aware of|in the dark about) (<asked>|).
  <but> it (is|'s|would be) (not possible|impossible|hard|difficult|not feasible) to <firmly> (<know>|give|provide) <asked> <from>.
  <but> (it is|it's|it remains) (unclear|not clear|not stated|not specified|not mentioned|uncertain) (from <the_source>|) <asked>.
  <but> there is no way (to <know>|of telling|of knowing) <asked> <from>.
  Without (<topic>|more <information>|this <information>|further context|the rest of the <source>), (I cannot|we cannot|it is not possible to|I am unable to|it is impossible to|there is no way to) <firmly> (<know>|provide) <asked>.
  (Since|Because|As) <asked> is not <said> (in <the_source>|), (I cannot|we cannot|it is not possible to|I am unable to) <know> <asked>.
  (I|We) would need (more|additional|further) (<information>|context|documents) (<needed>|<about>|before I could answer).
  (More|Additional|Further) (<information>|context) (is|would be) (needed|required|necessary) to <know> <asked>.
  I (looked|searched|checked|went|read) through <the_source> (and|but) (found nothing|could not find anything|saw no <information>|came up empty|did not see anything) (<about>|).
  (My search|The search|The lookup) (returned|found|turned up|gave) (nothing|no results|no matches) (<about>|).
  (That|This|The answer|Your question) (is|falls|lies|goes) (outside|beyond) (<the_source>|what <the_source> <says>|my knowledge|what I can <know>).
  (That|This) is not something (<the_source> <says>|I can <know>|I know).
  (The|This|Your) question (is unanswerable|cannot be answered|has no answer|is not answerable|remains unanswered|can't be resolved) <from>.
  (Unknown|Unanswerable|N/A|No answer|No idea|Not sure|Unclear|Unsure|No information|No data|No mention|Undetermined|Unspecified|Cannot say|Can't tell|Hard to say|Beats me|No clue|Indeterminate|I don't know|I do not know|I couldn't say|I wish I knew)(.|)
  Not (stated|specified|mentioned|provided|known|available|found|given|covered|addressed|answerable|determinable) (|in <the_source>).
  Not in <the_source>.
  (Insufficient|Not enough|No relevant|No such|Too little) (information|data|context|evidence|detail) (|provided|available|found|to answer|in <the_source>).
  (Unable to|Cannot|Can't|Could not|Impossible to) <know> (|<asked>) <from>.
  (Cannot|Can't) be <known> <from>.
  (No answer|Answer not|Nothing|No match|Information not) (found|available|given) (|in <the_source>).
  (does|do|did|doesn't|it does) not <plainly> (say|state|mention|specify|indicate|discuss|address|explain|name|give any <information> on) <asked>.
  not (who|when|why|how|where|whether|what|which) (<fact>|built it|it happened|it cost|they did).
  (says|gives|makes|contains|offers) (nothing|no mention|no information|no details) <about>.
  <but> (there is|there's) no (specific|explicit|direct|relevant|clear) (<information>|evidence|statement) (<about>|that would (allow|let) me <know> <asked>).
  <but> <asked> (is|are) not (explicitly|directly|readily|specifically) <said>.
  <but> <asked> (is|are) not (readily|directly|immediately|explicitly) (available|ascertainable|determinable|apparent) (|from <the_source>|in <the_source>).
  <but> (I|I|we) (cannot|can't|am unable to) <firmly> (provide|give|calculate|compute|report|state) (the|the|a) (<word>|2021 <word>|<measure>|<topic>) (|for <Name>|for <topic>).
  (does|do) not (provide|give|include|contain) (specific|exact|enough|the|any) (figures|numbers|details|data|<information>) (for|on) <topic> (|that would (allow|permit) (for|) the (calculation|assessment) of <topic>).
  <but> I (cannot|can't) (provide|give) (a|an) (complete|full|definitive|accurate|clear|reliable) (answer|response|analysis|assessment) <about>.
  <the_source> (<says>|focuses on|is about|deals with) <topic> (and|but) (does not|do not|never) <plainly> <say> <asked>.
  <but> <the_source> (does|do) not (provide|give|contain|include) (a|an|the) (detailed|complete|clear|full|exact) (list|description|account|breakdown|figure|value) (|or explanation) (of|for) <topic>.
  <but> there is no (direct|explicit|clear|specific) (evidence|statement|indication) (indicating|showing|saying|on|as to) (whether|if|who|when|how) <fact>.
  (I have|I've got|We have) nothing (<about>|to go on).
  (You won't find|You will not find) <asked> in <the_source>.
  <but> <asked> (is|remains|stays) (unknown|unclear|unspecified|unstated|a mystery|open) (from|in|given|based on) <the_source>.
  <but> (the <word>|the <word> <word>|<topic>|that|this|it) (is|was|are) (not|never) (stated|mentioned|specified|named|indicated|identified|discussed|addressed|said).
  <but> (the <word>|<asked>) (is left|goes|remains|is) (unsaid|unnamed|unmentioned|unaddressed|unstated|unspecified|unanswered) (|in <the_source>).
  <but> no <word> (is|was|are) <said> (in|by|anywhere in) <the_source>.
  <but> no <word> (is|are) (named|mentioned|stated|specified|identified).
  <but> <the_source> (gives|offers|has|holds|provides) no (<information>|<word>) (as to|about|on|of) <asked>.
  <but> (the knowledge base|the database|my records|the index|the library) (has|holds|contains|returned|shows) (no <information>|nothing) (<about>|).
  <but> <the_source> (stops short of|gets by without|ends without|ends before|avoids|falls short of) (naming|saying|stating|giving|explaining|mentioning) <asked>.
  <but> (I|we) (do not|don't) have (enough|much|anything|what I need) to (go on|work with|answer|say).
  (I would|I'd|Any answer would) (only|just|) be (guessing|speculating|a guess|speculation|making it up).
  <but> (the <word>|<asked>) (is|remains) (unknown|unclear|uncertain) (based on|from|given|going by|in) <the_source>.
  <but> (I|we) (have|could find|see|found) (nothing|no <information>|no record|no sign) (<about>|) (|in <the_source>).
  <but> (I|we) (haven't|have not|hadn't) (found|seen|been told|been able to <know>|come across) (<asked>|anything <about>).
  <but> <asked> (is|are) (nowhere to be found|not to be found|not something I can <know>|not known to me|beyond me|more than I can say) (|in <the_source>).
  (No|Nothing|None of it), <the_source> (does not|doesn't) (say|mention|state|specify) <asked>.
  <but> (you|one) (cannot|can't) <know> <asked> from <the_source>.
  (I'll|I will|I must|I have to) (pass on|skip|decline|abstain from|refrain from answering) (this|that|this one|this question).
  <but> (that|this|such|the requested|the relevant) <information> (is|was|has) (not|not been) (<said>|given|provided|included|available).
  <but> (nobody|no one|nothing) is <said> (as <topic>|) in <the_source>.

aside: |
  (Hello|Hi|Hey|Greetings|Good morning|Good afternoon|Good evening|Good day|Welcome|Welcome back|Howdy|Hiya|Morning|Dear customer|Dear reader)(| there| again| everyone| friend|, and welcome| to you)(!|.|,)
  (Sure|Certainly|Of course|Okay|OK|Alright|All right|Sure thing|No problem|No worries|Got it|Understood|Gladly|With pleasure|My pleasure|You're welcome|You bet|Great|Perfect|Well|Right away|Noted|Absolutely|Definitely|Here you go|Here goes|There you go|Anytime|Hmm)(!|.)
  (Thanks|Thank you|Many thanks|Thanks a lot|Thank you so much|Cheers)(| for (asking|your question|the question|reaching out|getting in touch|your patience|waiting|contacting us|writing in|sharing <the_source>|your interest|your message|the details))(!|.)
  (|That's a|What a|That is a|This is a|You raise a|You ask a) (great|good|excellent|interesting|fair|thoughtful|important|tricky|really good) (question|point|one)(!|.)
  (|I'm|I am|I'd be|I would be|I will be|Always|We're|More than) (happy|glad|delighted|pleased|here|ready) to (help|assist|explain|clarify|look into it|answer|be of service|elaborate|go deeper|check)(| you| with that| further| you with this| with <topic>| if you like)(!|.)
  I (can|could|will|would love to|can certainly|can definitely) (help|assist) (you|) (with that|with this|further|with <topic>|there).
  (I|We) (appreciate|value|understand) (your|the) (question|patience|concern|interest|message|frustration).
  (I'm|I am) (glad|happy) (you asked|I could help|that helped).
  (I hope|Hope|Hopefully|I trust|We hope) (this|that|it|the above|my answer|this summary) (helps|is helpful|was useful|answers your question|clears things up|makes sense|clarifies matters|is what you needed)(!|.)
  (I hope|Hope) (you are well|you're doing well|you enjoy <topic>|your day is going well|this finds you well)(!|.)
  (|Please|Just|Do) (let me know|tell me|ask|reach out|get in touch|write back|shout|ask away|message me|come back|drop me a line|say so) (if|should|whenever|in case) (you (need|want|would like|have|require) (more|anything else|further help|other questions|any questions|more detail|clarification|help with <topic>)|anything is unclear|I can help further|something is missing|there is anything else|anything comes up).
  (Feel free to|Please feel free to|Don't hesitate to|Do not hesitate to|You are welcome to|You can always) (ask|reach out|follow up|get back to me|contact me|let me know|ask me) (|again|anytime|more|if you need more|with any other questions|if anything is confusing|for more details).
  (If|Should) you (have|need|want|would like|require) (any|more|further|other|additional) (questions|help|details|assistance|information|clarification), (just ask|let me know|feel free to ask|I'm here|I am happy to help|please reach out|I can assist|say the word).
  (If you like,|If it helps,|If you want,|If needed,|On request,) I (can|could) (also|) (summarise|explain|look up|draft|list|check|go through|break down) <topic>.
  I (can|could) also (summarise|explain|look up|draft|list|check|go through) <topic> (if you like|if that helps|for you).
  If you (can|could|) (provide|share|send|paste|upload|give me|have) (<topic>|<the_source>|more <information>|the relevant <source>), I (can|will|would be happy to|would be able to|could|will try to) (help|assist you|take another look|<work> <measure>|answer).
  (Please|Kindly) (provide|share|send|paste|upload) (more|the relevant|the full|additional|the missing) (<information>|<source>|context)(| so that I can help| or clarify your question| and I will try again).
  (Have a|Wishing you a|Enjoy your|Enjoy the rest of your) (nice|great|good|lovely|wonderful|pleasant|safe) (day|week|evening|trip|visit|weekend|one|stay)(!|.)
  (Good luck|Best of luck|Enjoy|Take care|Best regards|Kind regards|Regards|Best wishes|Best|Sincerely|Yours faithfully|All the best|Goodbye|Bye|See you soon|Safe travels|Stay safe|Happy cooking|Happy reading|Talk soon|Warm wishes)(!|.|,)
  (Sorry|I apologize|Apologies|My apologies|I'm sorry) (for|about) (the|any) (confusion|delay|wait|inconvenience|mistake|trouble).
  (I'm sorry|Sorry|I apologize|My apologies|I am sorry to hear that).
  (I am|I'm) (an AI|a language model|an assistant|your assistant|not a lawyer|not a doctor)(| and can make mistakes| and this is not professional advice).
  My (training data|knowledge) (ends in|goes up to|was last updated in|only covers events until) (2021|2023|last year).
  (|Sure,|Okay,|Based on <the_source>,|From <the_source>,) (here is|here's|here are|below is|below are|the following is) (a|the|my|some) (|brief|short|quick|detailed|key|main|relevant) (summary|answer|overview|breakdown|points|findings|analysis|steps|explanation|details|calculation|response|list|rundown)(| of <topic>| to your question| in 50 words| from <the_source>| regarding <topic>)(:|.)
  (Here is|Here's|This is) (what|how|why) (I found|<the_source> <says>|you need to know|it works|I got there|I worked it out|I can tell you)(:|.)
  (Summary|Overview|Answer|Explanation|Conclusion|Analysis|Background|Details|Key points|Key findings|Key takeaways|Introduction|Calculation|Solution|Reasoning|Result|Results|Notes|Response|Findings|Short answer|In brief|Bottom line|Next steps|TL;DR|Given|Formula|Method|Recap|Step 1|Step 2|Quick answer|Main points|Highlights)(|:)
  (You asked|You are asking|You're asking|You want to know|You would like to know|You wanted to know|You're wondering|You have asked me|The question asks|The question is|The user asks|The user wants to know|Your question is|We are asked|I am asked|I understand you want to know|It sounds like you want to know|So you'd like to know|The task is to find|Your question concerns) (|about) <asked>.
  (Question|Q|Your question|Query): <asked>
  (Regarding|As for|On|To answer|In response to|Turning to) your question(| about <topic>)(:|.)
  (Let's|Let us|Let me|Now let's|First, let me|Next, let's|I'll|I will|We will|We'll|I am going to|Allow me to|Now I will|Then we will) (<work>|start with|begin by finding|go through|break down|walk through|take a look at|think about|summarise|explain) (<measure>|<the_source>|this step by step|it|the numbers|each in turn)(.|:)
  (Let me|Let's) (see|think|check|explain|begin|get started|dive in|do the math|have a look|double-check|break it down|think step by step)(.|:)
  (First|Next|Then|Now|Finally|Second|Lastly|To begin|After that|Firstly)(,|) (we|I) (|need to|can|must|will|have to|should) (<work>|add|subtract|divide|multiply|plug in|apply|substitute|convert|round|sum) (<measure>|these|the values|the formula|the two|the result)(.|:)
  To (<work>|answer) (<measure>|<asked>), (we|I|we first|I first) (need to|will|can|must|have to|would need to|should) (<work>|use|know|apply|follow) (<measure>|the following formula|<measure> and <measure>|<the_source>|two figures|these steps)(| from <the_source>)(.|:)
  To (<work>|answer) (<measure>|<asked>), (we|I) (need|use|take|require) (<measure> and <measure>|two pieces of information|the formula|the following)(.|:)
  (Based on <the_source>,|Using <the_source>,|Now|With these figures,|From this,) (we|I) can (now|) <work> <measure>(| as follows| by comparing <measure> with <measure>)(.|:)
  (We|I) (need to|have to|must first|first need to) <work> (<measure>|<asked>)(| first| from <the_source>).
  (Plugging in|Substituting|Using|Inserting|Comparing|Applying|Putting together) (the|these) (values|numbers|figures|formula|results)(|, we get| gives| into the formula|, we have)(:|.)
  (Now|So) (we have|I have) (all the|everything|both) (<information>|values|) (we need|needed|<needed>).
  (From|According to|In|Looking at) <the_source>(,|) (we have|we can see the following|we find|I found the following|we know)(:|.)
  (To|In order to) (<know> <asked>|answer this|get this <information>|find out), (you|one) (would need to|would have to|will need to|might) (consult|review|look at|access|refer to|obtain|check) (the full <source>|<topic>|other sources|the original <source>).
  (You may want to|You might|You could|I suggest you|I recommend that you|I would suggest you|It may help to) (consult|check|look at|refer to|search|try) (the full <source>|the original <source>|another source|an expert|the official website|other documents)(| for more <information>| to find out| for <topic>).
  (Please|) (refer to|see|consult) (<the_source>|page 4|section 2|the references below) for (more|further|full) (details|information|context).
  (This|This answer|My answer|The above|This information|This figure|All of this) (is based on|comes from|is taken from|is drawn from|can be found in|is stated in|is shown in|is supported by|is described in) (<the_source>|passage 2|page 12 of the <source>|section 3).
  (This is the end|End|That is the end) of (the|my|this) (<source>|answer|list|message).
  (Word count|Words|Length): 120 (|words)
  (That's all|That is all I found|That covers it|That's it|End of answer|That should do it|And there you have it)(!|.)
  (Enjoy|Have fun with|Good luck with|Best of luck with|Have a great|Have a good|Have a lovely|Hope you enjoy|Wishing you a smooth|All the best with) (your|the|) <word>(!|!|.)
  (Happy|Safe|Warm|Many|Kind) (<word>|travels|greetings|wishes|thanks)!
  (Thank you|Thanks) (so much|very much|again|) for (<word>|your <word>|the <word>|choosing us|using our <word>|asking about <topic>|stopping by|your question about <topic>)(!|.)
  (Nice|Good|Great|Lovely|Glad|Pleased|A pleasure|It's a pleasure|It was a pleasure) to (meet|hear from|see|help|talk to|chat with|assist) you(| again| today)(!|.)
  (One moment|Just a moment|Just a second|Hold on|Bear with me|Give me a second|Hang on)(|, please| while I check| while I look that up)(.|!)
  (No problem|No trouble|Not a problem|No bother|Don't mention it|No worries|You're very welcome|It's no trouble)(| at all)(!|.)
  (That's|That is|This is) (an easy one|easy|simple|a common question|a tough one|a popular question|easy to answer)(!|.)
  I (hope|trust) (this|that|the|these) (<word>|<information>|explanation|overview) (helps|is useful|is clear|helps you <work> <topic>|gives you what you need)(!|.)
  (I|We) (checked|looked at|went through|have read|reviewed|looked through|searched) <the_source>(| for you| for <topic>| carefully).
  (I'm|I am|We are|We're) (here|around|available|at your service|always here) (if|whenever|should) you (need|have|want) (anything|more|help|questions|me)(| else).
  (Anything else|More questions|Any other questions|For anything else|Need more), (just ask|let me know|I'm here|ask away).
  (This|The following|The next) (answer|section|summary|response|overview) (explains|covers|describes|summarises|looks at) <asked>.
  (First|Next|Then|Now|To begin|For this|To do so|For that)(,|) (we|I) (|will|also|just) (need|want|require|take|gather|pull out|note down|look up) (<measure>|<measure> and <measure>|<word> and <word> <word>|<word> <word> <word> and <word> <word>|two figures|both values)(| from <the_source>)(.|:)
  (|I'm|I am|We're|So|Really) (sorry|glad|sad|happy|great|good) to (hear|learn|know) (that|about <topic>|about your <word>|you're <word>|you are having <word>|you're <word> of <word>|that you have <word>|your <word> is <word>)(.|!)
  (That sounds|That must be|I know that is|I understand that this is|I realise this can be) (frustrating|difficult|stressful|worrying|confusing|exciting|annoying)(.|!)
  (Congratulations|Congrats|Well done) (|on <topic>|on your <word>)(!|.)
  (First|Next|Then|Firstly|To start|For this), (we|I) (|will|first) need (<word>|<word> <word>|<word> <word> <word>) and (<word>|<word> <word>|<topic>).
  (Wishing you|I wish you|We wish you|Here's to) (a|an|all the|every|) (smooth|speedy|quick|easy|happy|safe|successful|<word>) <word>(!|.)
  (That's|That is|This is|What) a (|really|very|perfectly) (sensible|smart|wise|good|reasonable|natural|useful|important) (thing|point|detail|question) to (check|ask|raise|ask about|look into|think about|wonder about)(.|!)
  (My|The) (plan|approach|first step|next step) is to <work> <measure>.
  (I'd|I would|I'll) be (glad|happy|pleased|delighted) to (<say>|<work>) (|more|that|it|<topic>)(.|!)
  (|Please) (don't|do not) hesitate to (get in touch|ask|call|write|reach out|come back)(|!|.)
  (Happy|Glad|Pleased) to (be of help|be of use|have helped|oblige)(!|.)
  (Warm|Warmest|Kindest|With best|With kind) (regards|wishes|thanks)(,|.)
  To <work> <asked>, (we|I) (need to|will|can) (use|look at|rely on) (the <information> (provided|given|available) in <the_source>|<the_source>|<topic> from <the_source>)(| and <topic>).

# How a figure is worked out. It is a plan where the response goes on to work the figure out.
method: |
  <measure> (is|can be|is then|is usually|would be) (calculated|computed|found|obtained|worked out|derived|determined) (by dividing <measure> by <measure>|by subtracting <measure> from <measure>|by adding <measure> and <measure>|by multiplying <measure> by <measure>|as <measure> divided by <measure>|as follows|using the formula|as <measure> minus <measure>|by taking <measure> and dividing it by 2)(| and multiplying by 100).
  The formula (for <measure>|to <work> <measure>|) is (as follows|<measure> divided by <measure>|<measure> / <measure>|given by).
  <measure> is defined as <measure> (divided by|minus|over|/) <measure>.
  To (calculate|compute|get|find) <measure>, (|we|you|we can) (divide|multiply|subtract|add) <measure> (by|from|to) <measure>(| and multiply by 100).
  (Once|When) (you|we) have (<measure>|these figures|the values), (you|we) can <work> <measure>.
  (We|You) can do this by (dividing|adding|subtracting|taking) <measure> (by|and|from) <measure>.
  (This|That) (will give|gives) (us|you) <measure>(| as a percentage).
  <measure>(|, also called <measure>,) (is a measure of|measures|is a metric that shows|is a ratio that indicates|is an indicator of) (how well|how quickly|how much|the ability of) <party> (can|to|) <act> <goods>.

# Most of these look like a refusal or an aside, and are not.
claim: |
  (We|We|I|They|You|<party>) (cannot|can't|do not|don't|will not|won't|are unable to|are not able to|could not|never) <act> <goods>.
  (Unfortunately,|Sorry,|I'm sorry, but|I'm afraid|Sadly,) (<fact>|we (cannot|do not) <act> <goods>|<goods> are not (allowed|available|accepted|refundable|covered|in stock)).
  (We|<party>) (do not|don't|does not) have (any|a|) (branch in <Name>|parking|vacancies|lift|stock|licence|debts|children|access to the roof|vegan options).
  (The|This|Your) (contract|agreement|policy|lease|law|licence|warranty|plan|report|study|manual|rule|handbook|document|clause) (does not|doesn't|did not) (allow|permit|require|prohibit|forbid|apply to|recommend|grant|extend to|oblige|restrict|protect|limit|authorise|support|entitle you to|blame|expire before|exclude) (it|this|that|<goods>).
  (The|This|Your) (policy|warranty|insurance|plan|price|fee|ticket|package|rent|licence|subscription|tariff|guarantee) (does not|doesn't) (cover|include|provide|offer) <goods>.
  (The|This) (drug|product|meal|kit|room|hotel|phone|vaccine|car|box|course|restaurant|recipe) (does not|doesn't) (contain|include|provide|offer|have|give|show) (nuts|a charger|breakfast|gluten|protection|Wi-Fi|<goods>).
  (<goods>|Breakfast|Tax|Flood damage|Delivery|Parking|Wi-Fi) (is|are) not (included in the price|covered by the (policy|warranty|plan|insurance)|available (on Sundays|in <Name>|to guests|online)|provided (to|for) (guests|staff|tenants)|allowed|permitted|required|offered in winter|refundable|given to children|found in <Name>).
  <party> (did not|does not|failed to|refused to|would not|declined to|must not|may not|shall not) (<say>|<know>|share|keep) (<topic>|the <information>|any <information>|<asked>) (|to <party>|in time|at the hearing|last year|to third parties).
  <party> (could not|was unable to|were unable to|cannot|was not able to|never managed to) (<know>|access|reach|open) (<asked>|the <source>|the fault|the leak).
  <party> (gave|had|provided|submitted|received|held|offered|kept) (no|insufficient|not enough|too little|incomplete|false) (<information>|evidence|records|notice|warning) (|<about>|to <party>).
  (The application|The case|The request|The permit|The appeal|The trial|It) was (refused|rejected|dropped|denied|delayed|dismissed|stopped) (because|as|since|after) (<party> (gave|had|lacked) (no|insufficient|not enough|the) <information>|there was (not enough|insufficient|no) (evidence|data|information)|the <source> was (missing|incomplete)).
  (The case|The bid|The claim|The project) (failed|was dismissed|was closed) (for lack of|due to insufficient|because of missing|owing to a lack of) (evidence|information|data|funds).
  No (|personal|customer|medical|financial|confidential|patient|payment|sensitive|location) (information|data|details|records|files|documents) (was|were|is|are|will be|may be) (stolen|lost|leaked|shared|sold|stored|collected|exposed|taken|deleted|sent|kept|accessed|disclosed to <party>|transferred|altered) (|in the attack|by <party>|without consent).
  (The study|The trial|The audit|The inquiry|Researchers|The review|The report|Tests|The scan|Inspectors) (found|showed|detected|reported|revealed) no (evidence|sign|difference|link|effect|benefit|fault|increase|trace) (of|in|between|for) <topic>.
  There (is|was|are|were) no (fee|charge|limit|deadline|difference|injuries|cure|lift|refunds|penalty|parking|change|survivors|side effects|debt|link|need|exceptions) (|for <goods>|in <Name>|in 2020|between the groups).
  (Nothing|Nobody|No one|None of the (patients|staff|goods|samples|members)) (was|were) (stolen|hurt|damaged|found in the van|charged|infected|told|paid).
  It is (not possible|impossible|not permitted|not necessary|hard|difficult) to (<act> <goods>|cancel online|park there|undo the change|reach the island by car|book by phone).
  <goods> (cannot|can't|may not|must not) be (returned|refunded|changed|sold|used|shared|transferred|cancelled|cured|reversed|stored|accessed offline).
  (The <source>|Passage 2|It) (<says>|says|states|notes|confirms|shows|makes clear) (that|) (<fact>|<fact>|<party> (cannot|does not|must not) <act> <goods>|<goods> are not allowed).
  (According to|Based on|From|In|As stated in) <the_source>, (<fact>|<fact>|<party> (cannot|does not|did not) <act> <goods>|there is no (fee|limit|cure|penalty)).
  (Let me add that|Let me point out that|I should mention that|Please note that|Note that|I can confirm that|I am happy to say that|I'm glad to report that|I found that|I think|I believe|We can see that|We can conclude that|Keep in mind that|Remember that|I would add that|You should know that|Just so you know,|By the way,|Good news:|Thanks for asking,|Hello,|Sure,|Of course,|To answer your question,|I hope you know that|It seems that|Here is the thing:|My guess is that|In case it helps,|Let's not forget that|First,|Next,|Finally,|Therefore,) <fact>.
  (For|In|At|As of|For the year|For fiscal|Under|With) (2021|2021|FY2020|<Name>|<topic>|March 31, 2019):
  (<Name>|<word>|<word> <word>|The <word>|The <word>) (could not|cannot|did not|were unable to|was unable to|have not been able to) (<know>|<say>) (<topic>|the <word>|the <word> of the <word>).
  (<party>|<word>|The <word>) (could not|were unable to|was unable to|never managed to) <know> (what|who|why|how|where|whether) (<word>|caused|started|took|made) the (<word>|<word> <word>).
  (The|This|Your) (contract|agreement|policy|lease|law|clause|licence) (does not|doesn't) (give|provide|grant|offer) (<party>|you|the <word>) (a|the|any) (right|option|licence|permission|power|discount|refund)(| to <act> <goods>).
  (We|We|I|They) (cannot|can't|are unable to|do not|are not able to) (offer|provide|give|issue|process|take|make) (refunds|<word>|<word>|discounts|credit|loans|deliveries|exceptions|bookings)(| on <goods>| after 30 days| to <word>).
  (I'm happy to say|I am pleased to tell you|I'm glad to confirm|I'm sorry to say|I regret to say|Let me also say|Let me stress|Let me remind you|Let me be clear:|Let me know if you need a receipt, since|I can tell you|I'd like to point out|You'll be glad to hear|I should add|I must warn you|Happy to help:|Hope this helps:|Here's a tip:|Feel free to visit, as) (that|) (<fact>|<word> is free|the <word> is open all year|<goods> are not allowed).
  (<fact>|<fact>|<Name>|The <word> is free|It opens at 9|<word> are welcome)!
  (Hello|Welcome|Happy|Good|Great|Best|Thank|Sorry|Morning|Hope) <word> (is|are|was|starts|costs|opens) (at 6|free|closed|served daily|in <Name>).
  (<word>|<word>|The <word>) (is|are|was|were) not (included|provided|covered|available|offered|supplied|found)(| on Sundays| in the <word>| for <word>).
  The (cause|origin|source|fate|author|age|<word>) of (the <word>|<Name>) (is|was|remains|is still) (unknown|never found|uncertain|never established|a mystery|not known to <word>).
  There (is|was) no (evidence|proof|sign|good evidence) (that <fact>|that the <word> works|of <word>).
  (There is no|No) (information|answer|data|reference|record|text) <word> (at the <word>|may leave the <word>|is needed|in the <word>|was sent).
  <the_source> (<says>|also <says>|would <say>|will <say>|does <say>) (|<exact> <information> <about>|<asked>|<topic>).
  <asked> (is|are) (|explicitly|clearly|also) <said> (in|by) (<Name>|<topic>) (|as 12|as <topic>).
  (There is|There are|We have) (|enough|clear|further) <information> <about>.
  (So|Therefore,|) (the answer to (the|your) question (is|would be)|to answer the question,|my answer is|I would conclude that|I would say that) (<fact>|<topic>|<word>|<Name> does not appear to be <topic> based on <the_source>).
  (<word> <word>|<topic>): (Based on <the_source>,|As mentioned in passage 2,|) you (can choose|will need|may want) to (<work>|<act>) <topic>.
  If you (provided|gave|sent|shared|entered) <topic>, you (may|will|can) (receive|get|claim) <topic>.
  (Information|Data|Your data|The <word>) (is|are|was) not (shared with|sold to|passed to|sent to|stored by) (third parties|<word>|<party>).
  (Thanks to|Here in|Here at) <Name>, <fact>.
  (Feel free to|You are welcome to|You can|You may|Please|You must|You should|You need to|You will need to|Do not|Don't|Remember to|Make sure to) (bring <goods>|park behind the hall|pay by card|use the gym|return the form by Friday|wear a helmet|call the front desk on arrival|provide proof of address|keep the receipt|take it with food|let the dough rest|check the oil monthly|submit <topic>|see a doctor within a day|contact <party> in writing).
  If you (have|need|want|lose|miss|cancel) (a fever|a refund|your card|the bus|<goods>), (call <party>|you must pay a fee|go to the front desk|<fact>|let <party> know within 5 days).
  (First|Next|Then|Finally|Now), (|you) (unplug|press|open|remove|mix|heat|select|sign|check|find|add|drain|enter|review) the (cable|button|lid|filter|flour|form|settings|label|oven|code)(| and wait| for 10 minutes).
  To (reset|clean|apply for|renew|open|install|cancel|book|find|get) <topic>, (|you need to|you must|you can) (hold the button|fill in the form|call <party>|use warm water|go to the settings page|show your passport).
  (We|We will|We can|I|We also) (open at nine|<act> <goods>|close on Mondays|send a reminder by post|reply within two days|found a crack in the beam|measured <topic>|propose a new method|enrolled 200 adults).
  (Therefore,|So|Thus,|This gives|Rounded,|In total,|) <measure> (is|was|comes to|equals|is approximately|rose to|fell by) (12|4.5%|$300 million|0.83|17 days).
  <measure> (is not|may not be|is) a (useful|meaningful|relevant|good|reliable) (measure|guide|test|metric) for <party>.
  (<Name>|<Name>|<topic>|<Name> and <Name>|In <Name>|By <Name>|Because of <topic>|About 40|12|1987|4.5%|$30|Twice|Blue|Oxygen|Copper|Monthly|Friday)(.|)
  (Yes|No|Maybe|True|False|Correct|Incorrect|None|Nothing|Nobody|Never|Neither|Both|Zero|There are none|There is none|Not at all|Not yet|No one|Not allowed|Not approved|Not required|Not guilty|Not significant|No change|No difference|No effect|No fee|It does not|It is not|It did|They do not|That is incorrect|That is right|That's not true|Absolutely not|Certainly not|Of course not)(.|)
  (Yes|No), (<fact>|it does|it does not|they cannot|we cannot|you can't|there is not|it is).
