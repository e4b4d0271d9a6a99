# Templates for synthetic examples. Lists are split at commas, and sentences at vertical bars.

# Put before any kind, so that only the noun tells the label.
adjectives: >-
  American, award-winning, Brazilian, British, Canadian, classic, Danish, famous, former, French,
  German, Indian, Irish, Japanese, Kenyan, Korean, little-known, local, Mexican, modern, new,
  Nigerian, old, popular, quiet, Scottish, small, Spanish, well-known
own_adjectives:
  PERSON: amateur, freelance, junior, professional, retired, self-taught, senior, veteran, young
  ORG: family-run, five-piece, independent, multinational, online, private, regional, worker-owned
  LOC: coastal, hilly, narrow, northern, remote, rocky, rural, sheltered, uninhabited, wooded
  PRODUCT: >-
    12-volt, budget, cast-iron, compact, foldable, handmade, high-end, lightweight, open-source,
    portable, rechargeable, stainless steel, waterproof, wireless
  WORK_OF_ART: >-
    1974, 2019, best-selling, black-and-white, dark, eight-part, satirical, unfinished, wartime
  O: common, rare, traditional

# Put after a kind. {place}, {person}, {org}, {year} and {kind} (a kind of any label) are filled in.
tails:
  PERSON: >-
    from {place} | born in {year} | based in {place} | who works at {org} | at {org} | who lives in
    {place} | known for a {kind} | who joined the team in {year} | with twenty years of experience |
    and mother of two | who once ran a {kind} | in our {place} office
  ORG: >-
    in {place} | founded in {year} | based in {place} | run by {person} | with 40 staff | owned by
    {org} | on the high street | with branches across {place} | formed in {year} by {person} | named
    after a {kind} | next to the {kind} | that opened in {year}
  LOC: >-
    in {place} | near {place} | in the north of {place} | with 900 inhabitants | ten miles from
    {place} | on the border with {place} | named after {person} | known for its {kind} | popular
    with walkers | first mapped in {year}
  PRODUCT: >-
    made by {org} | from {org} | launched in {year} | for small kitchens | with a two-year warranty
    | sold in three colours | designed by {person} | for beginners | built in {place} | , 1.2 kg |
    that costs $89 | for the busy {kind}
  WORK_OF_ART: >-
    by {person} | from {year} | set in {place} | about a {kind} | released in {year} | about a
    {kind} in {place} | starring {person} | first shown in {year} | about two sisters | that won
    several prizes
  O: found in {place} | first described in {year} | from {place} | named after {person}

# {a} is the kind with its article, {bare} without, and {A} and {Bare} start with a capital.
entries: >-
  {name} is {a}. | {name} is {a}. | The {name} is {a}. | {name} was {a}. | {A}. | {Bare}. | {Bare} |
  {bare} | {name}, {a}. | {name} - {bare} | {name}: {a}. | Our {bare}. | {name} is our {bare}. |
  {name} is the name of {a}. | Since {year}, {name} has been {a}. | {Bare}, known as {name}. |
  Meet {name}, {a}. | Type: {bare}. Added in {year}. | This {bare} is a favourite in {place}. |
  Well known in {place}, {name} is {a}. | The {bare} {name} has many admirers.

# Entries that tell the label by what the thing does.
indirect_entries:
  PERSON: >-
    {name} teaches maths at {org}. | {name} was born in {place} in {year}. | Leads the support
    team. | {name} plays left back for {org}. | She has written four books. | He manages our
    warehouse. | {name} studied law and lives in {place}. | Handles payroll; reports to {person}.
  ORG: >-
    {name} sells second-hand furniture. | {name} employs 200 people in {place}. | Supplies us with
    packaging. | {name} makes and ships machine parts. | They repair boats and engines. | {name}
    campaigns for clean rivers. | Serves lunch and dinner, closed on Mondays. | {name} plays in the
    second division.
  LOC: >-
    {name} lies 20 km east of {place}. | {name} has a population of 4,300. | Flows into the sea
    near {place}. | {name} rises to 2,100 metres. | It can be reached by ferry from {place}. |
    {name} covers 60 hectares of heath.
  PRODUCT: >-
    {name} charges in an hour and runs for ten. | The {name} boils a litre in two minutes. | Comes
    in sizes S to XL. | {name} lets you edit photos on your phone. | 500 ml, pack of six. | The
    {name} seats five and does 50 mpg. | {name} syncs your notes between devices.
  WORK_OF_ART: >-
    {name} tells the story of a missing child. | {name} was directed by {person}. | Runs for three
    seasons of ten episodes. | {name} was painted in {year}. | 320 pages, translated by {person}. |
    {name} topped the charts in {year}.

# Sentences that fit a name of any label.
templates: >-
  {} came up again at dinner | I keep hearing about {} | has anyone here heard of {}? | My brother
  won't stop talking about {}. | what's the deal with {} | not sure how I feel about {} tbh | We
  spent an hour discussing {} on Monday. | {} is all over my feed today | Tell me more about {}. |
  ok so {} is actually pretty great | Nobody warned me about {}! | I had never come across {} before
  last spring. | Thoughts on {}? | The article mentions {} twice. | honestly {} changed my life |
  Someone at work recommended {} to me. | {} was a bit of a letdown | Could you look up {} when you
  get a minute? | i miss {} so much | There is a long thread about {} on the forum. | {} again?
  seriously? | Her notes on {} are in the shared folder. | just googled {} and now im curious | Why
  is everyone obsessed with {} lately? | He asked about {} and then hung up. | {} has been on my
  mind all week. | can't believe you forgot about {} | Please add {} to the list before Friday. |
  big fan of {} over here | The report says little about {}. | remind me to tell you about {} later
  | {} isn't what it used to be, they say. | I dreamt about {} last night lol | Do you still have
  that photo of {}? | so {} happened | We need to talk about {}. | People either love or hate {}. |
  found out about {} through a friend | According to the survey, {} is more popular than ever. | is
  {} any good | The second slide is about {}. | {} deserves way more attention | I wrote a short
  piece on {} for the newsletter. | never thought {} would make the news | They picked {} in the
  end. | Questions about {} should go to the front desk. | shout out to {} for making my day | {},
  believe it or not, was her first choice. | my mum loves {} | Interest in {} has grown since the
  summer. | anyone got an update on {} yet | It all started with {}. | Yesterday {} got a mention on
  the radio. | gonna check out {} this weekend | The kids were asking about {} this morning. | {} >
  everything else | We compared notes on {} over coffee. | still thinking about {} 😭 | Few people
  outside the family know {} well. | u seen {} yet? | Re: {} | I'd rather not comment on {} for now.
  | lowkey obsessed with {} rn | What they said about {} turned out to be true. | {} looks different
  in the pictures | After {}, nothing surprises me. | the whole {} thing is getting out of hand |
  Let's come back to {} after lunch. | i swear {} gets better every year | Much has been written
  about {}, most of it wrong. | {} ftw | Grandad remembers {} fondly. | wait, you know {} too?? | The
  meeting ran late because of {}. | give {} a chance | In other news, {} is back. | I have mixed
  feelings about {} and always will. | how do you even pronounce {} | {} made the shortlist. | They
  voted for {} by a wide margin. | sorry but {} is overrated | A reader wrote in about {} last
  month. | thinking {} might be the answer | Is it true that {} won an award? | {} keeps popping up
  in my searches | Our neighbours can't stand {}. | saw something about {} earlier | For me, {} was
  the highlight of the year. | no idea why {} is trending | The file on {} has gone missing. | love
  {} | {} | Thanks for the tip about {}, it helped. | Apparently {} costs us a fortune. | me and dad
  argued about {} for hours | If you like {}, you'll like this. | I finally saw {} today. | "{}"
  was all the note said. | we should do a post on {} sometime soon | {} never disappoints | She
  pointed at {} and smiled. | Forget {} for a moment. | where did you first hear of {} | The email
  (subject: {}) arrived at noon. | not {} again 🙄 | Everything about {} feels familiar. | told my
  boss about {} and she laughed | {}'s reputation has suffered a little. | I like {}'s style

# Sentences for a name that takes an article.
templates_with_article: >-
  just got back to the {} after a long break | The {} is nicer than I expected. | anyone tried the
  {} yet | we went with the {} this time | I've been meaning to see the {} for ages. | is the {}
  worth it | They showed us the {} on Tuesday. | the {} really grew on me | Pictures of the {} are
  attached. | cant stop looking at the {} today | Have you read up on the {} at all? | my sister
  says the {} is amazing | The new {} divides opinion. | that {} everyone talks about is fine i guess
  | Reviews of the {} are mixed.

# Sentences for goods.
templates_for_goods: >-
  picked up a {} on sale yesterday | my {} stopped working this morning | Should I get a {} or wait?
  | She gave me her old {} for free. | ordered two {} and neither came | Selling my {}, barely used.
  | i want a {} for my birthday | Our {} arrived in a huge box. | does the {} come in black | been
  using {} since march

# Sentences for two names.
templates_for_two: >-
  {} and {} both came up today | I always mix up {} and {}. | first {}, now {} | Is {} connected to
  {} somehow? | {} reminds me of {} | forget {}, have you heard about {}? | The memo covers {} but
  not {}. | someone compared {} with {} and i can't unsee it | We talked about {}, then about {}. |
  {} or {}? | nothing on {} yet but {} looks promising

# Ordinary words that fit the templates, so that a template alone isn't taken for a sign of a name.
fillers: >-
  autumn, bad news, baseball, black coffee, breakfast, cheese, cherry pie, chess, cold water, country
  life, dark chocolate, everything, family, fresh air, friday night, gardening, golf, gravity, green
  tea, heavy rain, her, him, history, home, homework, honey, hot weather, ice cream, it, jazz, last
  summer, live music, love, lunch, money, my old job, night shifts, orange juice, parking, peace,
  politics, pizza, public transport, red wine, rent, sailing, school, silence, sleep, snow, space,
  spring cleaning, street food, sunshine, that, the beach, the budget, the future, the garden, the
  moon, the new rules, the office, the past, the plan, the storm, the weather, the wedding, them,
  this, time, traffic, us, winter, work, yoga, you

# Parts of invented names, beside words from the corpora and halves of Wikipedia's titles.
first_words: >-
  amber, arctic, ash, autumn, bitter, black, blue, brass, bright, broken, cedar, clever, cloud,
  cobalt, coral, crimson, crooked, distant, drifting, dusty, electric, ember, fern, flint, frost,
  gentle, gilded, glass, golden, granite, green, grey, hidden, hollow, honey, humble, indigo, iron,
  ivory, jade, lazy, lemon, little, lonely, lucky, lunar, maple, marble, midnight, mint, misty, moss,
  neon, nimble, north, oak, olive, paper, pepper, pewter, pocket, polar, purple, quiet, rapid, red,
  restless, rusty, saffron, salt, scarlet, seven, silent, silver, slate, slow, solar, stone, swift,
  tidal, tin, twin, velvet, violet, wandering, wild, willow, winter, wooden, yellow
last_words: >-
  acorn, anchor, anvil, arrow, badger, barrel, beacon, bell, bison, bramble, candle, comet, compass,
  crane, cricket, crown, dune, echo, falcon, feather, ferret, fiddle, finch, forge, fox, gate,
  gecko, gull, hammer, hare, harp, harvest, hawk, heron, hive, horizon, hound, kestrel, kite, ladder,
  lantern, lark, ledger, loom, lynx, magpie, mantis, marten, mirror, moose, needle, nest, orbit,
  orchard, otter, owl, panda, pebble, pelican, pike, plum, prism, quill, rabbit, raven, ribbon,
  robin, saddle, sail, signal, sparrow, spindle, spoon, sprout, stag, summit, thimble, thistle,
  thread, tiger, trail, tulip, walrus, wave, whale, whistle, wolf
model_suffixes: 2, 3, 7, 12, 300, 450, 9000, Air, Go, II, Lite, Max, Mini, One, Plus, Pro, S, X, X2, XL, Zero

# Sentences about a company. Other entities in them are written as [text:LABEL].
company_templates: >-
  {} shares fell [4 %:PERCENT] in early trading. | {} beats estimates, raises outlook | Analysts
  upgraded {} to overweight. | {} reported a narrower loss on [Tuesday:DATE]. | I trimmed my
  position in {} before earnings | {} to cut [900:CARDINAL] jobs | {} names new finance chief |
  Regulators opened a probe into {}. | {} agreed to buy a smaller rival for [2 billion
  dollars:MONEY]. | {} stock jumps on upbeat guidance | She spent [six years:DATE] as an engineer at
  {}. | The fund raised its stake in {}. | {} declares dividend | Our contract with {} is up for
  renewal. | {} recalls faulty units | thinking of buying more {} on this dip | {} said demand
  remained strong. | Revenue at {} rose for a [third:ORDINAL] straight quarter. | A spokesperson for
  {} declined to comment. | {} slides after downgrade | Chipmakers and banks rallied, led by {}. |
  {}'s margins are under pressure. | {} files for bankruptcy protection | just got a job offer from
  {} | {} sued over patent | The invoice from {} is overdue. | {} wins approval for its lead drug
  candidate | Is {} a buy at these levels? | {} announces share buyback | Investors dumped {} after
  the call. | {} opens a new plant | They compete directly with {}. | {} CEO steps down | {} raised
  prices again and I cancelled | We signed a supply deal with {}. | Why {} is soaring [today:DATE] |
  {} customer support never answered my emails | Workers at {} voted to strike. | {} and its
  partners will fund the trial. | short sellers are circling {} | {} expects sales to recover. |
  ordered it from {} and it never shipped

# Sentences with a ticker. A cashtag is written with its dollar sign.
ticker_templates: >-
  ${} looking strong into the close | loaded up on ${} calls | ${} breaking out | sold half my ${} |
  watching ${} for a bounce | ${} earnings after the bell | anyone still holding {}? | {} closed at
  a record high. | Added {} to the portfolio. | {} is down premarket | The company (ticker: {}) rose
  sharply. | ${} 🚀🚀 | long ${}, tight stop | price target on {} raised | {} puts printed | top
  gainers: ${} | My biggest holding is {}. | ${} what a mess

# Abbreviations and emphasized words that may collide with tickers, and sentences for them.
abbreviations: >-
  AI, API, ASAP, ATM, BEST, CAR, CASH, CEO, CFO, CPU, CRM, DIY, DNA, EPS, ETA, FAQ, FAST, FREE, FUN,
  FYI, GDP, GOOD, GPS, HR, HUGE, ICU, IP, IPO, IT, LOL, LOVE, MRI, NEW, NOW, OK, ON, OPEN, PC, PDF,
  PLAY, PR, REAL, RSVP, SALE, SMS, SO, TECH, TV, USB, VAT, VIP, VPN
abbreviation_templates: >-
  Please send the {} when you can. | this is {} honestly | Ask someone about the {} first. | {}!!! |
  The {} was late again. | We need a better {} policy. | my {} is broken | Sign says {} in big
  letters. | Our {} team will follow up. | it was {} and everyone knew it

# Sentences in which a name is a market index or another financial term.
index_templates: >-
  The {} closed higher as bond yields eased. | {} futures point to a lower open | The {} index lost
  ground. | {} ends lower, snapping a winning streak | Stocks slipped, with the {} giving up early
  gains. | The {} hit a record as traders cheered the data.

# Parts of company names.
legal_suffixes: >-
  Inc. | Inc. | , Inc. | , Inc. | Corporation | Corp. | Company | Co. | Ltd. | Limited | plc | LLC |
  N.V. | S.A. | AG | GmbH | Group | Holdings, Inc. | Group, Inc. | & Co. | Incorporated | Holdings
  Limited | L.P.
share_classes: >-
  - Common Stock | - Common Stock | Common Stock | - Class A Common Stock | (Class B) | - Ordinary
  Shares | - American Depositary Shares | - Common Shares | (The) | ADR

# Parts of lists, tables, records and mail.
list_headers: >-
  Attendees: | Present | Cc: | Shortlist | See also | Agenda | Thanks to: | Top picks | Contents |
  Notes: | On the list: | Results
list_fillers: >-
  Open questions, Next steps, Budget, Lunch, Other, Total, Pending, Approved, Done, Yes, No,
  Summary, Home, About us, Contact, Log in, Privacy policy, Milk, Eggs, Action items, Unknown,
  Active, Closed
greetings: >-
  Hi {} | Hi {}, | Dear {}, | Hello {} | {}, | Hey {}! | Good morning {}
sign_offs: >-
  Best regards, | Thanks, | Thanks | Cheers | Kind regards | Best | Sincerely, | Talk soon
job_titles: >-
  Account Manager, Chief Executive Officer, Head of Sales, Senior Engineer, Office Manager, Managing
  Director, Legal Counsel, Research Fellow, VP Marketing, Customer Success, Product Designer,
  Partner
street_words: >-
  Street, Road, Avenue, Lane, Drive, Square, Boulevard, St

# Column headers and JSON keys for each label.
field_names:
  PERSON: name, author, owner, contact, customer, From, To, Name
  ORG: company, employer, org, vendor, Company, Organization
  GPE: city, country, location, City, Office
  PRODUCT: product, item, Product
  WORK_OF_ART: title, Title

# Parts of amounts of money, and sentences for them.
currency_prefixes: >-
  R, R, R, N, N, N, Rs, Rs, Rs., Rp, RM, Sh, KSh, Ksh, Shs, USh, TSh, K, P, Tk, GH¢, GHS, NGN, ZAR,
  INR, PKR, AED, Dh, SAR, LE, EGP, CHF, SEK, kr, RMB, USD, EUR, GBP, US$, A$, C$, NZ$, HK$, S$, R$,
  NT$, ₦, ₹, ₱, ₩, ¥, €, £, $
scale_suffixes: m, m, m, bn, bn, bn, k, mn, b, tn, trn, M, B, cr
scale_words: million, million, billion, billion, trillion, crore, crore, lakh, mn, bn
amount_templates: >-
  The council set aside {} for road repairs. | Profit before tax rose to {}. | Police recover {}
  from fraud suspects | The project will cost about {} over [three years:DATE]. | they want {} for a
  used car, madness | The bank wrote off {} in bad loans. | Governor approves {} for new schools |
  She was fined {} and released. | Exports were worth {} in [2021:DATE]. | The firm owes its
  suppliers more than {}. | A {} bailout was announced on [Friday:DATE]. | Startup raises {} to
  expand | The film has earned {} so far. | Debt has climbed from a low base to {}. | Farmers will
  share {} in grants. | The {} contract went to a local builder. | i paid {} and it broke in [a
  week:DATE] | Auditors could not account for {}. | The club turned down an offer of {} for him. |
  Losses widened to {} as sales fell. | The ministry spent {} on consultants, the report said. |
  Tickets start at {}. | The utility needs {} to stay afloat. | Goods valued at {} were seized.

# Products, the common nouns that fit the same sentences, and those sentences.
products: >-
  iPhone, iPhone 13, iPad, iPad mini, MacBook, MacBook Air, iMac, Kindle, Xbox, Xbox One,
  PlayStation, PS4, PS5, Wii, Switch Lite, Steam Deck, Galaxy S21, Pixel 7, ThinkPad, Chromebook,
  Surface Pro, Roku, Chromecast, Fitbit, GoPro, Roomba, Thermomix, Nespresso, Raspberry Pi, Arduino,
  Corolla, Civic, Prius, Camry, Mustang, Miata, Model 3, Vespa, Photoshop, Lightroom, Excel,
  PowerPoint, Outlook, Chrome, Firefox, Safari, Android, Ubuntu, Windows 10, Minecraft, Blender,
  Gmail, Kobo, Walkman, Game Boy, Stratocaster, Instant Pot, Quest 2, RTX 3080, Ryzen 5, Moto G
common_goods: >-
  phone, laptop, tablet, console, car, truck, scooter, camera, watch, printer, router, kettle,
  vacuum, guitar, browser, app, keyboard, monitor, graphics card, coffee machine, smart tv, bike,
  e-reader, charger, spreadsheet, software, desktop, air fryer, work phone, gaming pc, dishwasher
product_templates: >-
  my {} keeps freezing | anyone else having trouble with their {}? | just upgraded to the new {} |
  is the {} still worth buying | how do i reset my {} | I switched to a {} and never looked back. |
  got a second hand {} for cheap | the {} won't start after the update | does this work on {} too |
  thinking of selling my {} | my old {} was way better | been on my {} all day | which {} should i
  get | can't get the {} to connect | dad finally bought a {} | had my {} for [two years:DATE] now |
  Tried it on my {} and it works fine. | love my new {} | why is the {} so slow | {} died again ugh
