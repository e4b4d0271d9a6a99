# Model-written parts of the linker's synthetic rows and sentences. Lists are split at vertical bars
# if they have any, and otherwise at commas.

# Parts of rows.
legal_forms: >-
  Inc. | Inc. | , Inc. | Corporation | Corp. | Company | Co. | Ltd. | Ltd | Limited | plc | LLC | N.V. |
  , S.A. | AG | GmbH | Group | Holdings, Inc. | Group, Inc. | & Co. | Incorporated | Holdings Limited |
  Co., Ltd. | L.P. | Pty Ltd | S.p.A. | AB | FZE | S.A. de C.V. | SE | Holding N.V. | Group plc
leading_legal_forms: >-
  JSC, OJSC, PJSC, OOO, LLC, PT, The, Joint Stock Company, Limited Liability Company, AO, Grupo
distinct_legal_forms: Ltd, GmbH, Inc., LLC, S.A., B.V., AB, Pty, S.p.A., Oy
company_words: >-
  Airlines, Automotive, Bancorp, Bank, Beverage, Biosciences, Brands, Capital, Communications, Devices,
  Electronics, Energy, Engineering, Entertainment, Financial, Foods, Global, Industries, Interactive,
  International, Laboratories, Manufacturing, Markets, Materials, Media, Motor, Networks,
  Pharmaceuticals, Platforms, Resources, Sciences, Semiconductor, Services, Software, Solutions, Stores,
  Systems, Technologies, Technology, Therapeutics, Wholesale, Worldwide, Brothers, Associates, Management
abbreviations: >-
  Manufacturing=Mfg, International=Intl, Company=Co., Corporation=Corp., Corp.=Corporation,
  Limited=Ltd, Ltd.=Limited, Ltd=Limited, Incorporated=Inc., Inc.=Inc, Technologies=Tech,
  Technology=Tech, Laboratories=Labs, Brothers=Bros, Associates=Assoc., Management=Mgmt,
  Services=Svcs, Engineering=Eng., Pharmaceuticals=Pharma, Communications=Comms, Co.=Company
share_classes: >-
  - Common Stock | - Common Stock | - Common Stock | Common Stock | - Class A Common Stock |
  - Ordinary Shares | - American Depositary Shares | - Common Shares | - Class A Ordinary Shares |
  - American Depositary Shares, each representing four ordinary shares
other_securities: >-
  - Warrants | - Warrant | - Units | - Rights | - 6.5% Series B Preferred Stock |
  - 7% Senior Notes due 2031 | - Depositary Shares, each representing a share of Preferred Stock
longer_names: >-
  {0} {word} | {word} {0} | {word} of {0} | {0} of {word} | {0} Workers Union | Friends of {0} |
  {0} {word} Trading | {0} Liberation Front | {word} 2x Long {0} Daily ETF | {0} Property Trust |
  {0} Relief Foundation | {0} Star | {0} Bridge Capital | New {0} {word} | {0} Growth Fund | {0} 7
qualified_names: "{0} - {kind} | {0} ({kind}) | {0}, {kind} | {0}: {kind} | The {0}"
term_labels: DRUG, TERM, CHEMICAL, DISEASE, SKILL, TOPIC, CONDITION, INGREDIENT
statuses: active, inactive, approved, under review, tier 2, 2019, high priority, archived
person_types: individual, person, natural person, contact
person_remarks: >-
  DOB 12 Mar {number} | born {number} | nationality {country} | citizen of {country} | POB {country} |
  Gender Male | Gender Female | Passport X{number}41 ({country}) | National ID No. {number}007 |
  subject to an asset freeze and a travel ban | listed under regulation {number} | see the linked records
other_remarks: >-
  Registration Number {number}33 ({country}) | Tax ID {number}90 | established {number} |
  based in {country} | subject to an asset freeze | listed under regulation {number} | see the linked records |
  website available | additional information on file
institution_nouns: >-
  Party, Council, Front, Ministry, Court, Bank, Union, Army, Movement, Committee, Assembly, Foundation,
  Institute, Society, Agency, Commission, Authority, Office, Church, League, Board, Guard
place_kinds: city, town, settlement, municipality
place_suffixes: County, County, River, Township, Street, High School, Police Department, Valley

# Parts of product names. In a code, A is any letter and 9 any digit from 1.
brands: >-
  Acer, Adidas, Apple, Asus, Bosch, Canon, Casio, Dell, Dyson, Fender, Garmin, Google, Honda, Huawei,
  Lenovo, LG, Logitech, Makita, Microsoft, Nike, Nikon, Nokia, Panasonic, Philips, Toyota, Xiaomi, Yamaha
short_codes: 9, 9, 9, 19, 90, 900, A9, A99, A9, 99A, 9A
long_codes: AA-9000AA9, AA-AA990, A999, AA9990, AAA-A900, A9-999A, 9900A, AA90A, AAA9999AA, AA-99, A99A9
tiers: Pro, Pro, Max, Plus, Mini, Lite, Ultra, Air, SE, XL, Pro Max, Slim, Sport, Elite, Neo, Go, S, Ti, II
sizes: 64GB, 128GB, 256 GB, 1TB, 13-inch, 500 mg, 250ml, 20V, 2000 units, 6 pack, 40mm, 2 kg
colours: Black, White, Silver, Midnight Blue, Red, Refurbished, 2024 model, Wireless, New
plain_words: >-
  amber, anchor, arrow, aspen, badger, beacon, birch, blade, bloom, bolt, breeze, bridge, canyon, cedar,
  charge, cloud, comet, coral, crest, crown, dawn, delta, drift, echo, edge, ember, falcon, fern, field,
  flex, flint, forge, frost, glide, granite, grove, harbour, haven, hollow, iron, ivory, jade, lantern,
  ledger, maple, meadow, mint, moss, north, oak, orbit, otter, paper, pebble, pilot, pine, pixel, pulse,
  quartz, quiet, raven, ridge, river, sage, salt, shadow, signal, silver, slate, spark, spring, steel,
  stone, storm, summit, swift, thistle, tide, timber, trail, vector, velvet, vision, wave, willow, winter
common_acronyms: >-
  AI, API, ASAP, ATM, CEO, CFO, CPU, DIY, DNA, EPS, ETA, FAQ, FYI, GDP, GPS, HR, ICU, IPO, IT, MRI, NGO, PC,
  PDF, PR, SMS, TV, USB, VAT, VIP, VPN

# Sentences. "{}" is the mention.
role_phrases: >-
  {name}, a {role}, | {name}, a {role} in {place}, | {name}, a {role} from {place}, | {role} {name} |
  the {role} {name} | {name}, 47, a {role}, | {name}, who works as a {role}, | {name} ({role}) |
  our {role}, {name}, | former {role} {name} | {name}, the {role}, | {name}, a retired {role},
person_sentences: >-
  {} said no. | {} spoke to reporters outside the hall. | The payment was approved by {}. |
  We met {} at the station. | {} won the race by two minutes. | Please forward this to {} today. |
  {} declined to comment. | The award went to {}. | I had lunch with {} yesterday. |
  According to {} nothing has changed. | {} arrived on the late train. | Police questioned {} on Friday. |
  {} will join the meeting at noon. | Has {} replied yet? | Thanks to {} for the help. |
  The contract was signed by {} in March. | {} called twice this morning. | {} moved house last year.
company_sentences: >-
  {} shares fell in early trading. | Regulators fined {}. | {} reported a narrower loss. |
  I called {} about the refund. | She spent six years as an engineer at {}. | {} to cut 900 jobs |
  The invoice from {} is overdue. | We signed a supply deal with {}. | {} raised its forecast. |
  The fund sold its stake in {}. | Workers at {} voted to strike. | {} is opening a new plant. |
  The goods were shipped by {} in May. | {}'s margins are under pressure. | never buying from {} again |
  A rival agreed to buy {} for cash. | {} support was no help at all | The report says that {} is not involved.
government_sentences: >-
  {} rejected the proposal. | {} has recalled its ambassador. | The talks with {} broke down. |
  {} warned of retaliation. | {} lifted the embargo. | {} accused its neighbour of spying. |
  {} signed the treaty. | {} announced new tariffs. | {} denied any involvement. | {} urged restraint.
ticker_sentences: >-
  ${} looking strong into the close | sold half my ${} | anyone still holding {}? | {} closed at a record. |
  Added {} to the portfolio. | The company (ticker: {}) rose sharply. | ${} earnings after the bell |
  price target on {} raised | The firm (NASDAQ: {}) named a new chair.
acronym_sentences: >-
  Please send the {} when you can. | this is {} honestly | Ask someone about the {} first. |
  We need a better {} policy. | The sign says {} in big letters. | Our {} team will follow up. |
  A local {} raised the alarm. | Spending on {} doubled.
product_sentences: >-
  My {} won't turn on. | picked up a {} on sale | Should I get the {} or wait? | Selling my {}, barely used. |
  The {} arrived in a huge box. | been using the {} since march and no complaints | my {} overheats |
  Is the {} worth the money? | I returned the {} after a week. | {} owners, how is the battery? |
  upgraded from an older one to the {} and it is much better | We ordered two {} for the office. |
  The {} is lighter than I expected, but the case feels cheap. | how do i reset a {} | love my {}
neutral_sentences: >-
  {} was mentioned again at lunch. | Does anybody know much about {}? | We ran out of time for {}. |
  My cousin told me about {}. | The last page is about {}. | not sure what to make of {} |
  She asked for more details on {}. | What would you say about {}? | {} is on the agenda for Monday. |
  i keep seeing {} everywhere | The notes refer to {} twice. | Everyone has an opinion on the {}. |
  They finally decided on {}. | He has been reading up on {} all week. | got a question about {} if anyone can help |
  She was given {} last spring. | {} turned out better than expected. | Nobody had heard of {} back then.
