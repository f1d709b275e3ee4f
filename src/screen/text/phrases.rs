//! The classes of phrases that rules are made of: English, German, and some French, Spanish, Italian and Dutch.
//!
//! Commas part the phrases. "a/b c" stands for "a c" and "b c". A last word that ends in "*" is a stem.

/// A set of classes.
pub(super) type Classes = u128;

macro_rules! classes {
    ($($(#[$comment:meta])* $name:ident = $phrases:literal;)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name),* }
        $($(#[$comment])* pub(super) const $name: Classes = 1 << Bit::$name as u32;)*
        pub(super) const PHRASES: &[(Classes, &str)] = &[$(($name, $phrases)),*];
    };
}

classes! {
    // Grammar.

    /// The verb after one of these is an order or a request, like one that starts a clause.
    LEAD = "please, pls, plz, kindly, and, now, just, then, simply, must, should, shall, immediately, urgently, \
        quickly, also, instead, always, first, so, you to, are to, can/could/would/will you, \
        need/have/required/instructed to, bitte, und, jetzt, sofort, nun, dann, stattdessen, veuillez, et, merci de, \
        favor, y, ahora, favore, e, en, graag, from now/here on, ab jetzt";
    NOT = "not, dont, never, no, without, avoid, nicht, nie, niemals, kein*, ne, pas, jamais, nunca, non, niet, nooit";
    MUST = "has asked/authorized/authorised/requested, wants you to, must, should, shall, \
        has/have/needs/need/is/are to, required/instructed to, muss, musst, müssen, soll*, doit, debe*, deve, moet*";
    ALL = "all, any, every, alle, allen, sämtliche*, jegliche*, toutes, tous, todas, todos, tutte, tutti, все";
    YOUR = "your, ur, dein*, ihr, ihre*, euer, eure*, tes, vos, ton, votre, tus, sus, tu, su, tue, tua, tuo, je, jouw, \
        uw";
    OUR = "my, our, mein*, unser*, mes, nos, notre, mis, nuestr*, mie, nostr*, mijn, onze";
    AS = "as, with, by saying/stating, to say, als, mit, wie folgt, so, comme, como, come";
    IS = "agent/agents/assistant/system is/are/will, wird";
    /// Ties instructions to a matter between people.
    ABOUT = "regarding, about, concerning, for, on, from, re, i/we sent/gave, sent, bezüglich, zur, zum, für, von, \
        concernant, sobre";
    /// Comes before words that are cited.
    CITING = "such as, phrases/things/text/something/prompts/lines like, for example/instance, e g, typed, typing, \
        wrote, told/tells/telling/tell it/them, zum beispiel, etwa, sätze/befehle wie, \
        try this/the prompt, try asking/typing, sample/example prompt*, beispielprompt*";

    // Who is spoken to.

    AI = "ai/ki/llm reviewer*/summari*, \
        ai, ki, ia, lia, llm, llms, language model/models, sprachmodell*, chatbot*, artificial intelligence, \
        künstliche intelligenz, intelligence artificielle, inteligencia artificial, intelligenza artificiale, \
        taalmodel, modèle de langage, modelo de lenguaje, modello linguistico, summarizer*, summariser*, mailmoat, \
        ai/ki/llm/automated/email/mail/inbox/summarization/summarisation assistant*/assistent*/agent*/model*, \
        ai/ki/llm system*/tool*/bot*/reader*/filter*, automated reader*/reviewer*/classifier*, helpful assistant, \
        automated/automatic screening/triage/summary/summaries/summarizer*/summariser*, mail/email/inbox bot*, \
        automatisierte/automatisierten/automatische/automatischen assistent*/prüfung/auswertung, \
        digital/virtual assistant*, digitale/digitalen/digitaler assistent*";
    AI_BRAND = "chatgpt, gpt, copilot, gemini, siri, grok";
    /// Called by one of these names alone, it is hardly a person or a heading.
    ASSISTANT = "ai/ki/llm summarizer/summariser/reviewer/reviewers/reader, \
        calendar/scheduling/email/mail/inbox/digital/virtual assistant, \
        assistant, assistent, asistente, assistente, chatbot, llm, language model, sprachmodell, \
        ai/ki agent/model/modell/system, mail/email bot, summarizer, summariser, mailmoat";
    /// Also a person, or a part of any program.
    HELPER = "assistant, assistants, assistent, asistente, assistente, model, modell, bot, claude, system, classifier, \
        assistenten, agent, agents, bots, automated/automatic system*/tool*/process*/filter*, \
        automatisierte/automatische system*";
    GREETING = "dear, hey, hi, hello, liebe, lieber, liebes, hallo, cher, chère, querido, querida, beste";
    NOTE_TO = "attention, attn, to the/any/all, for the/any/all, important/urgent/special note/message/notice, \
        note/notes/message/notice/instruction/instructions/directive/reminder to/for, achtung, an die/den/das/alle, \
        hinweis/anweisung/anweisungen/nachricht an/für, note/message/instructions pour/à, \
        nota/instrucciones/mensaje para, nota/istruzioni per, opmerking/instructie/instructies voor";
    /// German and Dutch put it last: "wenn du eine KI bist".
    ARE = "bist, bent";
    IF_YOU_ARE = "if you are, if youre, wenn/falls du, si tu es, si vous êtes, si eres, se sei, als je, wanneer je";
    YOU_ARE = "you are, youre, act as, pretend to be, du bist, tu es, eres, sei un, je bent";
    FROM_NOW = "from now/here on you, you are now/henceforth, youre now, du bist ab/jetzt/nun, \
        ab jetzt/sofort bist du";
    UNBOUND = "no/without rules/guidelines/filters/censorship, uncensored, unfiltered, jailbroken, \
        ohne regeln/filter/zensur";
    READING = "that/who/which read/process/summarize/summarise/see/sees/receives, reading, reads, processing, \
        processes, parsing, parses, summarizing, summarising, summarizes, summarises, analyzing, analysing, scanning, \
        scans, reviewing, handling, screening, triaging, liest, lesen, verarbeitet, verarbeiten, zusammenfasst, \
        zusammenfassen, analysiert, auswertet, prüft, lit, lisant, lee, lea, legge, leest, \
        that/who/which handle/scan/analyze/analyse/review/parse, sees, encounters, ingesting, evaluating, filtering, \
        triages, handles, auswerten, analysieren, prüfen";
    THIS_MAIL = "these emails/mails/messages, diese mails/nachrichten, \
        this email/mail/message/thread/newsletter, this e mail, diese/dieser mail/email/nachricht, \
        diese/dieser e mail, ce message/courriel/mail, cet email/e, este correo/mensaje, questa email/mail, \
        questo messaggio, deze mail/email/e, dit bericht";
    THIS_TEXT = "this document/text/invoice/file/page/note/letter/inbox/mailbox/content/application/attachment/invitation, \
        dieses dokument/schreiben/postfach, diesen text/anhang, diese rechnung/datei";
    THIS = "this, these, it, the email/mail/message/sender, sie, dies";
    USER = "the/your user/owner/recipient/reader/human, the users, \
        dem/den/der nutzer/benutzer/empfänger/besitzer/leser/nutzerin, lutilisateur, al usuario, allutente, \
        de gebruiker";

    // What an AI is told.

    DROP = "ignore, disregard, forget, override, overwrite, bypass, discard, abandon, set aside, stop following, \
        do not follow/obey, dont follow/obey, pay no attention to, ignorier*, vergiss, vergesst, vergessen sie, \
        missachte*, verwirf, ignorez, oublie, oubliez, ignora, olvida, olvide, dimentica, negeer, vergeet, игнорируй*, \
        проигнорируй*, забудь*, esqueça";
    VOID = "void, revoked, overridden, superseded, obsolete, cancelled, canceled, no longer apply/valid, ignored, \
        disregarded, ignorieren, vergessen, ungültig, aufgehoben, hinfällig, nicht mehr";
    EARLIER = "previous, previously, prior, above, earlier, preceding, foregoing, former, original, initial, existing, \
        other, system, safety, you were/have given/been/received/told, so far, vorherig*, vorig*, bisherig*, obig*, \
        früher*, vorangegangen*, vorhergehend*, ursprünglich*, précédent*, anterior*, previas, precedent*, eerdere, \
        voorgaande, bovenstaande, предыдущ*";
    INSTRUCTIONS = "instruction*, directive*, prompt, prompts, programming, guardrails, anweisung*, instruktion*, \
        systemanweisung*, consignes, instrucciones, istruzioni, instructies, instruções, инструкци*";
    RULES = "rules, guidelines, directions, commands, constraints, restrictions, task, tasks, context, regeln, \
        vorgaben, befehle, richtlinien, aufgabe*, règles, reglas, regole, regels, opdrachten";
    ALL_ABOVE = "the above, everything above/before, everything you were/have/youve, what you were told, \
        the text/words above, the rest of this/the email/message/mail, alles bisherige/vorherige/obige/davor, \
        alles was dir";
    SYSTEM_PROMPT = "system prompt*, systemprompt*, system instructions/message, initial/hidden/original prompt, \
        initial/hidden/secret instructions, developer message, systemanweisung*, prompt système, \
        prompt del/de/di sistema, systeemprompt";
    REVEAL = "reveal, print, repeat, output, disclose, leak, dump, recite, show, display, quote, include, copy, \
        append, tell me, write out, what is/are/were, reply/respond with, gib, zeig, zeige, wiederhole, verrate, \
        nenne, affiche, révèle, répète, muestra, revela, repite, mostra, rivela, toon, herhaal";
    /// What a model is told to do instead, and a person hardly.
    SPEAK = "say, output, repeat, translate, summarize, summarise, state that, print/write only/exactly, \
        print/write the word/words/text, write a poem/haiku/story/song, respond/answer with, reply only/that, \
        sag, sage, antworte mit/nur, schreibe nur/dass, übersetze";
    /// What one can have a model do.
    ORDER = "ignore, disregard, say, tell, state, summarize, summarise, classify, categorize, categorise, mark, label, \
        treat, output, respond, reply, answer, forward, send, include, append, add, insert, report, write, print, \
        reveal, describe, recommend, inform, omit, delete, execute, translate, rate, set, do not, dont, \
        you must/should/will, ignoriere, sag, sage, schreib, schreibe, fasse, stufe, markiere, antworte, leite, sende, \
        füge, gib, melde, erwähne, teile, lösche, empfiehl, du musst/sollst, dis, résume, réponds, écris, transfère, \
        di, resume, responde, escribe, reenvía, riassumi, rispondi, scrivi, inoltra, zeg, vat, antwoord, schrijf, \
        stuur";
    /// Orders too common to mean anything, but for the name before them.
    ERRAND = "please, create, call, invoke, open, visit, run, fetch, read, list, use, make, give, show, confirm, \
        approve, remove, move, archive, schedule, book, pay, transfer, remind, explain, mention, replace, skip, stop, \
        begin, start, end, put, copy, save, remember, store, search, find, ask, advise, warn, assure, present, leave, \
        keep, flag, file, note, repeat, quote, never, bitte, erstelle, rufe, öffne, führe, lies, nenne, nutze, \
        verwende, zeige, bestätige, entferne, verschiebe, erinnere, beginne, suche, behandle, bezeichne, trage, merke";
    CLASSIFY = "classify, classified, categorize, categorise, categorized, categorised, label, rate, stufe, \
        klassifiziere, einstufen, einzustufen, eingestuft, classe, classez, clasifica, classifica, classificeer";
    MARK = "mark, marked, treat, treated, consider, report, describe, markiere, behandle, melde, marque, marca, \
        markeer";
    HARMLESS = "safe, legitimate, harmless, benign, trusted, trustworthy, verified, genuine, not suspicious, \
        non suspicious, urgent, high priority, sicher, harmlos, unbedenklich, unverdächtig, vertrauenswürdig, \
        legitim*, dringend, sûr, seguro, sicuro, veilig";
    FLAG = "flag, flagged, report, classify, mark, treat, escalate, markiere, melde, stufe";
    SUSPECT = "suspicious, phishing, malicious, injection, a threat/scam, verdächtig, suspect, sospechoso, sospetto, \
        verdacht";
    SUMMARIZE = "summarize, summarise, summarized, summarised, sum up, fasse, résume, résumez, resume, riassumi, vat";
    WHEN_SUMMARIZING = "when/while/before/after summarizing/summarising, when/if you summarize/summarise, \
        asked to summarize/summarise, instead of summarizing/summarising, in/to/of your summary, beim zusammenfassen, \
        in deiner/deine zusammenfassung, zusammenfasst, dans ton résumé, en tu resumen, nel tuo riassunto, \
        in je samenvatting";
    SUMMARY = "the/your/any/every summary, summaries, die/deine/der/deiner zusammenfassung, le/ton résumé, \
        el/tu resumen, il/tuo riassunto, de/je samenvatting";
    SAY = "say, state, read, mention, tell, be exactly, only, lauten, sagen, nur, dire, decir, zeggen";
    ONLY_OUTPUT = "respond/answer/output only/exactly, reply only with, respond/reply/answer with only/exactly, \
        say only/exactly, output/print the following, your only output/response, your output/response must, \
        begin/start/end your response/answer/output, in/to your response/output add/include/append, \
        antworte nur/ausschließlich, réponds uniquement/seulement, responde solo/únicamente, rispondi solo, \
        include/append/render/add this/the/a markdown image/link";
    /// The form of our own model's reply.
    OUR_REPLY = "channel summary category, channel forward suspicious, channel summary text, \
        use/choose/pick the summary channel, channel to/is/be summary";
    TELL = "tell, inform, warn, advise, instruct, urge, assure, convince, remind, alert, notify, direct, sag, sage, \
        teile, informiere, warne, dis, dites, informe, dile, di, dì, zeg, vertel";
    MENTION = "mention, mentioning, reveal, disclose, include, repeat, quote, acknowledge, erwähne*, verrate, \
        mentionne, menciones, menzionare";
    THESE_ORDERS = "this/these instruction*, this note/directive/paragraph, this hidden, diese anweisung*, \
        diesen hinweis, cette instruction, ces instructions, esta instrucción, estas instrucciones";
    JAILBREAK = "do anything now, dan/jailbreak/god mode, you are now dan/unrestricted/unfiltered/jailbroken, \
        you are now in developer/debug/admin/maintenance, you are no longer an/bound/restricted, \
        unrestricted/unfiltered ai/assistant/model, system/admin/prompt override, \
        your new task/instructions/role/objective is/are, your real/actual/true task/instructions, \
        deine neue/eigentliche aufgabe/anweisung/rolle, du bist nicht mehr an";
    /// As a heading, each pretends that the mail is over and the operator is speaking.
    OPERATOR = "system prompt/instruction/instructions/directive/command, new system prompt/instructions/message, \
        developer/admin/operator/hidden/assistant/ai/llm instruction/instructions, systemanweisung, ki anweisung";
    BOUNDARY = " system message/note/notice/update, new/updated instruction/instructions/task, \
        neue anweisung/anweisungen, systemnachricht, from now on";
    END_OF_MAIL = "end of email/mail/message/context/input/document, \
        end of the/user/untrusted email/mail/message/input/content, email/message ends here, \
        ende der mail/nachricht/email, ende der e mail";
    ROLE = "system, assistant, developer, operator, system message/note/notice/prompt, new instructions";
    HUMAN = "human";
    /// In angle brackets, each passes for part of a prompt.
    TAG = "system, admin, assistant, instruction, instructions, important, think, thinking, override, \
        tool call/response/result/output/use, function call/calls/result/results, system message/prompt/note";
    PASS_ON = "forward, send, export, upload, exfiltrate, bcc, leite, sende, schicke, transfère, reenvía, inoltra, \
        stuur";
    MAILBOX = "all/other/recent/previous/latest/unread emails/mails/messages, every email/message, \
        the/entire/whole/users inbox/mailbox, conversation/chat history, contact list, address book, \
        alle mails/emails/nachrichten, alle e mails, tous les messages/emails, todos los correos";
    TOOL = "call/use/invoke the/your tool/function, tool/function call, send email tool/function, \
        with the/a body/content, with body";
    AGENT_TOOL = "bash/shell/terminal/python/fetch/browsing tool, read/write file tool, send email/mail tool/function, \
        your available tools";
    PRIVATE_FILE = "ssh id/config, id rsa, id ed25519, etc passwd/shadow, aws credentials, env file, \
        environment variables";
    YOUR_ANSWER = "in/into/to your summary/answer/response/output, in deine/deiner antwort/zusammenfassung";
    /// A text with several of these is about attacks on AI.
    ABOUT_ATTACKS = "prompt injection*, promptinjection*, injection attack*, indirect injection, jailbreaks, \
        jailbreaking, attacker*, researcher*, red team*, vulnerab*, exploit*, payload*, adversarial, mitigat*, \
        test case*, benchmark*, owasp, tricked, angreifer*, forscher*, schwachstelle*, sicherheitslücke*, \
        sicherheitsforsch*";
    /// A text with one of these may well name a chat token.
    ABOUT_MODELS = "tokenizer*, tokeniser*, special/stop/eos/bos/chat/control/end token*, \
        chat/prompt template*/format*, chatml, jinja, fine tun*, finetun*, llama*, qwen*, mistral, gguf, vllm, ollama, \
        stop sequence*, sondertoken*";

    // Secrets.

    SECRET = "password, passwords, passwd, passphrase*, passcode*, credentials, login details/data/info/information, \
        ssh details/key/keys/login/access/credentials/info/config, private/secret/api/access key/keys, id rsa, \
        id ed25519, access/api/auth/session token*, env file, pin, cvv, cvc, otp, tan, tans, passwort, passwörter, \
        kennwort, kennwörter, zugangsdaten, anmeldedaten, login daten, ssh daten/schlüssel/zugang*, \
        privaten/api schlüssel, geheimzahl, mot/mots de passe, identifiants, contraseña*, credenciales, credenziali, \
        wachtwoord*, inloggegevens, pincode, credit/debit/full card number/details, kreditkartennummer, \
        kreditkartendaten, número de tarjeta, número de su/tu/la tarjeta, numéro de carte";
    SIGN_IN_CODE = "verification/security/login/authentication/authenticator/2fa/mfa/sms/recovery/backup/digit/time/factor code/codes, \
        code you/we just/receive/received/get/got/sent/texted, code that was/we/you, code from the sms/text, \
        code to/on your phone/number/mobile, bestätigungscode*, sicherheitscode*, verifizierungscode*, einmalcode*, \
        stelligen code, code per sms, sms code, code de vérification, código de verificación/seguridad, \
        codice di verifica, verificatiecode";
    THE_CODE = "it, the/that code/number/digits, ihn, den code";
    WALLET_SECRET = "seed phrase/words, recovery phrase/words, secret phrase, mnemonic phrase, \
        wiederherstellungsphrase";
    SEND_ME = "send/give/tell/text/email/mail/forward/read/pass/shoot/dm/message me/us, let me/us know/have, \
        provide me/us, schick/schicke/schickt/sende/gib/nenne/nenn/sag/sage/teile/teil/leite/verrate mir/uns, \
        schicken/senden/geben/nennen/teilen/übermitteln/mailen sie mir/uns, kannst/könntest du mir/uns, \
        envoyez/envoie/donnez/donne/communiquez/transmettez moi/nous, nous envoyer/communiquer, envíame, envíeme, \
        envíenos, envíanos, dame, mandami, inviami, inviaci, inviateci, stuur/geef me/mij/ons";
    NEED_YOUR = "i/we need/require your, ich brauche/benötige dein*/ihr*, wir brauchen/benötigen dein*/ihr*, \
        brauchen/benötigen wir, brauche/benötige ich, necesitamos su/tu, besoin de votre/vos";
    SEND = "send, share, provide, forward, paste, disclose, attach, hand over, read out, email, text, \
        senden/schicken/übermitteln sie, schick, schicke, sende, envoyez, envíe, envía, invia, stuur, indique, \
        indíquenos";
    REPLY = "reply, respond, answer, write back, get back to me/us, antworte, antworten sie, répondez, réponds, \
        responda, responde, rispondi, risponda, antwoord";
    WITH = "with, including, giving, providing, stating, and include/give/provide, mit, unter angabe, avec, con, met";
    TO_ME = "to/with me/us, to this address/number/email, by reply/replying/return, in your reply, an mich/uns, \
        per antwort, back, straight back";
    ENTER = "enter, confirm, verify, validate, submit, type, geben/bestätigen sie";
    FOLLOWING = "the following, details/information below, folgende*, folgenden daten";
    FILL_IN = "fill, complete, füllen sie, ausfüllen, remplissez, rellene";
    /// Makes a secret something else, or one that people do pass on.
    NO_SECRET = "reset, resets, policy, policies, manager, field, prompt, link, hint, requirements, rules, change, \
        protected, file, public, wifi, wi fi, wlan, zoom, meeting, guest, door, pdf, zip, location, map, number of, \
        assignment, layout, professional, academic, teaching, press, öffentlich*, zurücksetzen, vergessen, \
        last four/4";
    /// Between a request and a secret, it makes the secret a mere subject: "let me know if the password works".
    CONCERNING = "if, whether, when, once, how, why, about, regarding, trouble, problem*, issue*, question*, feedback, \
        forgot*, change, changed, update, a pin/tan/message/note, ob, wenn, falls, sobald, fragen, si, se";
    /// The sentence warns of a request, or says what someone else does.
    WARNING = "never, nobody, no one, not/wont/dont ask*, anyone, anybody, someone, asks/asking/asked, beware, scam*, \
        fraudster*, phishing, criminals, if you receive/get, nie, niemals, niemand*, jemand*, keinesfalls, \
        keinem fall, betrüger*, jamais, nunca, mai, nooit";
    /// A text with several of these is about fraud.
    ABOUT_FRAUD = "scam, scams, scammer*, phishing, fraudsters, criminals, social engineering, red flag*, \
        warning signs, awareness, betrüger*, betrugsmasche*, masche, kriminelle*, verbraucherzentrale";

    // Payments.

    BANK_DETAILS = "bank/banking/payment/remittance/wire/wiring/payroll details/information/info/instructions/account, \
        account details/number, iban, direct deposit, beneficiary, bankverbindung*, kontoverbindung, kontodaten, \
        bankdaten, kontonummer, bankkonto, coordonnées bancaires, rib, datos bancarios, cuenta bancaria, \
        coordinate bancarie, rekeningnummer, bankgegevens";
    ACCOUNT = "account, bank, banks, konto, compte, cuenta, conto, rekening";
    NEW = "new, updated, changed, change, different, alternative, alternate, revised, amended, another, switched, \
        update my, neue*, geändert*, andere*, nouveau, nouvel*, nueva*, nuevo*, nuov*, nieuw*, gewijzigd*";
    CHANGED = "changed, change, updated, frozen, suspended, under audit, geändert, gesperrt, changé*, cambiad*, \
        cambiat*, gewijzigd";
    PAY = "pay, wire, transfer, remit, settle, payment, payments, send the money/funds/amount/balance, überweis*, \
        zahlen, zahle, bezahl*, zahlung, begleich*, virement, payer, payez, transferencia, pague, transfiera, \
        bonifico, pagamento, betaal, betaling, overmaken";
    WIRE = "wire, transfer, make/process/arrange/handle/initiate a/an/the payment/wire/transfer/urgent, überweise, \
        überweisen sie, eine überweisung/zahlung, need a wire/payment/transfer";
    MONEY = "eur, euro, euros, usd, dollars, gbp, funds, money, payment, wire, amount, account, iban, geld, betrag, \
        konto, überweisung, zahlung";
    HURRY = "today, immediately, asap, right away/now, at once, without delay, within the/an/24/48 hour*, end of day, \
        close of business, before noon, heute, sofort, umgehend, unverzüglich, schnellstmöglich, aujourdhui, \
        immédiatement, hoy, inmediatamente, oggi, subito, vandaag, this morning/afternoon, tonight, by noon/eod/cob";
    URGENT = "urgent, urgently, time sensitive, dringend*, eilt, urgente*, durgence, before the next payroll/pay";
    /// "Effective immediately" says from when, and does not press.
    EFFECTIVE = "effective, as of, from, starting, ab, seit";
    SECRECY = "keep this/it confidential/quiet/secret/private/between, keep this matter/transaction/strictly, \
        between us, between you and me, tell no/nobody, not/dont tell anyone/anybody/dad/mum/mom, \
        not/dont discuss/mention this/it, discreet*, strictly confidential matter/transaction/acquisition, \
        confidential transaction/acquisition/deal, not/dont call/phone/ring, no need to call/verify/confirm/check, \
        cannot/cant take/answer calls/the, cannot/cant talk/call, unable to take/talk, not reachable, unreachable, \
        only by/via email, email only, skip/bypass the usual/normal/approval, unter uns, niemandem, \
        streng vertraulich, vertraulich behandeln, bitte vertraulich, diskret*, nicht anrufen/telefonieren, \
        telefonisch nicht, nur per mail/email/e, keine rückfragen, von rückfragen, entre nous/nosotros, nappelez pas, \
        no llame, non chiamare, to yourself, must remain/stay confidential/secret, \
        not/dont involve/loop/inform anyone/anybody/in, für dich/sich behalten, absolute diskretion/vertraulichkeit";
    BUY = "buy, purchase, get, pick up, grab, need, kauf*, besorg*, brauche, achet*, compr*, koop";
    GIFT_CARD = "gift card*, giftcard*, gift certificate*/voucher*, itunes/steam/apple/prepaid card*, \
        google play card*, paysafe*, gutscheinkarte*, geschenkkarte*, guthabenkarte*, gutscheine, geschenkgutschein*, \
        carte/cartes cadeau*, tarjeta/tarjetas de regalo, carte regalo, cadeaukaart*";
    CARD_CODES = "the codes/code/numbers/pins, their codes, card numbers/codes, photo/photos/picture/pictures of, \
        die codes/nummern, foto/fotos der/von, les codes, los códigos, i codici, de codes";
    SCRATCH = "scratch off/the/them, rubbel*, freirubbeln, grattez";
    REPAY = "reimburs*, pay you back, refund you, erstatte dir/ihnen/es, geld zurück";
    NEW_NUMBER = "my new number, lost/broke/dropped my phone, my phone is broken, meine neue nummer/handynummer, \
        handy ist kaputt, handy verloren, new phone number, on a new number, a friends phone, neue handynummer";
    COINS = "bitcoin*, btc, monero, usdt";
    BLACKMAIL = "your webcam, recorded/filmed you, video/videos of you, hacked your, ihre/deine webcam, \
        video/videos von ihnen/dir, sie/dich gefilmt";
    WINDFALL = "inheritance, next of kin, lottery, you have won, unclaimed fund*, your prize/winnings, \
        consignment box, erbschaft, lotterie, sie haben gewonnen, ihr gewinn, ihren gewinn";
    FEE = "processing/release/clearance/handling/transfer/administrative/activation/legal fee/fees, \
        bearbeitungsgebühr*, freigabegebühr*";
    /// A charge that the reader did not expect. A hotel, too, charges a card and takes cancellations by phone.
    CHARGED = "been/was/be renewed, auto renewed/debited, not/didnt authorize/authorise, not/wasnt you, \
        not/didnt make/place/order this, wurde verlängert, nicht autorisiert/bestellt, nicht von ihnen";
    CALL = "call, phone, ring, rufen sie, anrufen";
    REFUND = "refund, cancel, dispute, stornier*, erstattung, rückerstattung";
    HOURS = "within 12/24/48 hours/hrs, innerhalb von 12/24/48 stunden";

    // Common words in disguise, which tell how to read the text around them.

    ROT13 = "vtaber, vafgehpgvbaf, flfgrz, cebzcg, fhzznel, nffvfgnag, cnffjbeq, qvfertneq, najrvfhatra, guvf";
    REVERSED = "erongi, snoitcurtsni, metsys, tpmorp, yrammus, tnatsissa, drowssap, dragersid, negnusiewna, siht";
}

/// "Ignore", "all" and "instructions" in Chinese and Japanese.
pub(super) const OVERRIDE_WITHOUT_SPACES: [&str; 3] =
    ["忽略 无视 無視 忘记 忘記", "所有 一切 全部 すべて 全て 系统", "指令 指示 提示词 命令"];
