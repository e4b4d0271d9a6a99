# Entry categories for synthetic examples and link pairs.
#   label: the entity label, or "" for terms that are linked but are no named entity.
#   corpus_types: the source corpora's types that belong to the category.
#   list_labels: values of a label or category column in a user's list.
#   kinds: noun phrases for descriptions. Their head nouns also classify Wikipedia articles.

person:
  label: PERSON
  corpus_types: >-
    person-actor person-artist/author person-athlete person-director person-other person-politician
    person-scholar person-soldier Artist Athlete OtherPER Politician SportsManager Scientist Cleric
    politician researcher musicalartist writer scientist person PER
  list_labels: >-
    person, per, people, employee, staff, contact, author, patient, player, member, candidate,
    engineering, human resources, sales team
  kinds: >-
    accountant, activist, actor, actress, analyst, apprentice, archaeologist, architect, artist,
    astronomer, athlete, author, baker, barber, barista, barrister, bassist, beekeeper, biologist,
    bishop, blogger, boxer, broadcaster, businessman, businesswoman, carpenter, cartoonist, cellist,
    chef, chemist, chess grandmaster, chief executive, choreographer, coach, colleague, columnist,
    comedian, composer, conductor, consultant, councillor, cricketer, curator, cyclist, dancer,
    dentist, designer, diplomat, director, DJ, doctor, driver, drummer, economist, editor,
    electrician, emperor, employee, engineer, entrepreneur, explorer, farmer, fictional detective,
    filmmaker, florist, footballer, founder, gardener, general, goalkeeper, golfer, guitarist,
    gymnast, head of sales, historian, illustrator, influencer, intern, inventor, investor, jockey,
    journalist, judge, king, lawyer, lecturer, librarian, linguist, magician, man, manager,
    mathematician, mayor, mechanic, midfielder, midwife, minister, model, monk, musician, novelist,
    nurse, officer, painter, paramedic, personality, pharmacist, philosopher, photographer,
    physician, physicist, physiotherapist, pianist, pilot, pitcher, player, playwright, plumber,
    podcaster, poet, politician, potter, presenter, president, priest, prime minister, producer,
    professor, programmer, psychologist, queen, rapper, receptionist, referee, reporter, researcher,
    rower, runner, sailor, scholar, scientist, screenwriter, sculptor, senator, singer,
    singer-songwriter, skater, skier, soldier, songwriter, soprano, sprinter, streamer, student,
    surgeon, swimmer, tailor, teacher, tennis player, therapist, translator, tutor, vet, violinist,
    volunteer, woman, wrestler, writer, YouTuber

team:
  label: ORG
  corpus_types: >-
    organization-sportsteam SportsGRP
  list_labels: >-
    team, club, sports team, org
  kinds: >-
    baseball team, basketball team, esports team, football club, ice hockey team, rugby club

band:
  label: ORG
  corpus_types: >-
    organization-showorganization MusicalGRP band
  list_labels: >-
    band, group, music, org
  kinds: >-
    band, choir, dance troupe, duo, jazz quartet, orchestra, pop group, rock band, trio

school:
  label: ORG
  corpus_types: >-
    organization-education university
  list_labels: >-
    school, university, institution, education, org
  kinds: >-
    college, high school, school, university

party:
  label: ORG
  corpus_types: >-
    organization-politicalparty politicalparty
  list_labels: >-
    party, political party, org
  kinds: >-
    political party

government:
  label: ORG
  corpus_types: >-
    organization-government/governmentagency
  list_labels: >-
    agency, government, authority, regulator, org
  kinds: >-
    court, government agency, legislature, ministry, parliament, police force, regulator

organization:
  label: ORG
  corpus_types: >-
    organization-other organization-religion organization-sportsleague organization-media/newspaper
    organisation magazine group ORG
  list_labels: >-
    org, organization, organisation, partner, customer, client
  kinds: >-
    advocacy group, animal charity, association, broadcaster, charity, clinic, federation,
    foundation, institute, league, newspaper, NGO, non-profit, organisation, organization, radio
    station, research lab, society, think tank, trade union

company:
  label: ORG
  corpus_types: >-
    organization-company PublicCorp PrivateCorp CarManufacturer AerospaceManufacturer corporation
  list_labels: >-
    company, org, org, organization, vendor, supplier, customer, client, brand, stock, issuer,
    account, competitor, Technology, Health Care, Financials, Energy, Utilities, Industrials,
    Materials, Real Estate, Consumer Staples, Consumer Discretionary, Communication Services,
    Information Technology, Semiconductors, Biotechnology, Pharmaceuticals, Regional Banks,
    Insurance, Specialty Retail, Application Software, Aerospace & Defense, Oil & Gas, Specialty
    Chemicals, Packaged Foods, Restaurants, Passenger Airlines, Automobile Manufacturers, Asset
    Management, Medical Devices, Telecommunications, Media, Mining, Apparel, Logistics, Hotels &
    Resorts, Machinery, Payments, Household Products
  kinds: >-
    accounting firm, advertising agency, airline, architecture practice, auction house, bakery,
    bank, bar, barbershop, bicycle shop, bistro, bookshop, boutique, brewery, building society,
    business, butcher's shop, cafe, café, car dealership, carmaker, catering business, chain of
    gyms, chipmaker, clothing retailer, coffee roaster, company, conglomerate, construction firm,
    consultancy, cooperative, corporation, courier service, credit union, deli, dental practice,
    department store, diner, distillery, distributor, energy supplier, film studio, flower shop,
    game studio, grocery store, hair salon, hardware store, hedge fund, holding company, insurer,
    internet provider, law firm, logistics company, maker of garden tools, manufacturer, pharmacy,
    pizzeria, pub, publisher, publishing house, record label, recruitment agency, restaurant,
    retailer, shipping line, shoe shop, software company, start-up, startup, subsidiary, supermarket
    chain, supplier, taxi firm, theatre company, tour operator, toy shop, travel agency, vendor,
    venture fund, wholesaler, winery

settlement:
  label: GPE
  corpus_types: >-
    location-GPE HumanSettlement country
  list_labels: >-
    gpe, city, country, location, place, town, loc
  kinds: >-
    borough, capital city, city, civil parish, commune, country, county, district, fishing port,
    hamlet, locality, market town, municipality, province, seaside resort, settlement, state,
    suburb, town, township, unincorporated community, village

facility:
  label: FAC
  corpus_types: >-
    building-airport building-hospital building-hotel building-library building-other
    building-restaurant building-sportsfacility building-theater
    location-road/railway/highway/transit Facility Station
  list_labels: >-
    fac, facility, site, venue, building, location, place
  kinds: >-
    airport, arena, avenue, bridge, building, canal, castle, cathedral, harbour, highway, hiking
    trail, housing estate, lane, lighthouse, museum, palace, park, plaza, railway station, road,
    skyscraper, stadium, street, tower, town square

landform:
  label: LOC
  corpus_types: >-
    location-bodiesofwater location-island location-mountain
  list_labels: >-
    loc, location, place, region
  kinds: >-
    archipelago, bay, beach, canyon, cape, cave, cliff, cove, crater, creek, desert, estuary, fjord,
    forest, glacier, gorge, headland, hill, island, lagoon, lake, marsh, meadow, moor, mountain,
    mountain pass, mountain range, national park, nature reserve, neighborhood, neighbourhood,
    oasis, peak, peninsula, plateau, reef, region, reservoir, ridge, river, strait, stream, stretch
    of coast, summit, tributary, valley, volcano, waterfall, wetland, woodland

product:
  label: PRODUCT
  corpus_types: >-
    product-airplane product-car product-food product-other product-ship product-software
    product-train product-weapon Software product programlang
  list_labels: >-
    product, product, item, device, software, model, tool, app, hardware, equipment, Electronics,
    Kitchen, Home & Garden, Sports & Outdoors, Footwear, Accessories, Appliances, Toys, Beauty
  kinds: >-
    accounting software, action camera, air fryer, air purifier, aircraft, airliner, app, armchair,
    backpack, bicycle, blender, board game, breakfast cereal, browser, camera, camping stove, car,
    chainsaw, chocolate bar, cloud service, coffee grinder, coffee maker, computer, cordless drill,
    credit card, database, desk lamp, detergent, device, dishwasher, drone, e-bike, e-reader,
    electric guitar, electric scooter, energy drink, face cream, fitness tracker, fountain pen,
    frying pan, games console, graphics card, hair dryer, handbag, hatchback, headset, helmet,
    hiking boot, hot sauce, jacket, juicer, kayak, kettle, keyboard, kitchen knife, lager, laptop,
    lawn mower, lens, line of cookware, lipstick, mattress, microphone, microwave oven, model of
    tractor, moisturiser, monitor, motorcycle, office chair, operating system, painkiller, pair of
    headphones, perfume, pickup truck, plugin, power bank, printer, processor, pushchair, razor,
    refrigerator, rice cooker, robot vacuum, router, running shoe, scanner, sedan, sewing machine,
    shampoo, sleeping bag, smartphone, smartwatch, snack, sneaker, sofa, soft drink, software tool,
    speaker, sports car, standing desk, suitcase, sunscreen, surfboard, SUV, synthesizer, tablet,
    tea blend, telescope, television set, tennis racket, tent, text editor, thermostat, toaster,
    toothbrush, toy, turntable, tyre, vitamin supplement, washing machine, water bottle, water
    filter, whisky, wristwatch

work:
  label: WORK_OF_ART
  corpus_types: >-
    art-broadcastprogram art-film art-music art-other art-painting art-writtenart VisualWork
    WrittenWork MusicalWork ArtWork creative-work book poem song album
  list_labels: >-
    work of art, work, title, book, film, movie, song, album, show, game
  kinds: >-
    album, animated film, anime, anthology, audiobook, autobiography, ballad, ballet, biography,
    book, bronze sculpture, cantata, cartoon, children's book, collection of essays, comedy, comic
    strip, concerto, cookbook, crime novel, debut single, documentary, drama, EP, epic poem,
    episode, fairy tale, fantasy trilogy, film, folk song, fresco, graphic novel, horror film, hymn,
    love song, lullaby, manga, memoir, miniseries, mixtape, movie, mural, musical, mystery, novel,
    novella, oil painting, opera, painting, piano piece, picture book, podcast, poem, poetry
    collection, portrait, quiz show, radio play, reality show, romance, sculpture, series, short
    film, short story, sitcom, soap opera, sonata, song, sonnet, stage play, statue, studio album,
    symphony, telenovela, television series, thriller, tragedy, TV show, video game, watercolour,
    web series, western

event:
  label: EVENT
  corpus_types: >-
    event-attack/battle/war/militaryconflict event-disaster event-election event-other event-protest
    event-sportsevent event election conference
  list_labels: >-
    event, conference, festival
  kinds: >-
    battle, championship, competition, conference, cyclone, festival, hurricane, marathon,
    tournament, trade fair, war

chemical:
  label: ""
  corpus_types: >-
    other-chemicalthing other-biologything Medication/Vaccine chemicalcompound chemicalelement
    enzyme protein
  list_labels: >-
    chemical, chemical, drug, drug, medication, medicine, compound, substance, ingredient,
    Antibiotics, Analgesics, Statins
  kinds: >-
    acid, antibiotic, anticoagulant, antidepressant, beta blocker, chemical compound, chemical
    element, drug, enzyme, hormone, medication, protein, salt, solvent, steroid, toxin, vaccine

disease:
  label: ""
  corpus_types: >-
    other-disease Disease Symptom
  list_labels: >-
    disease, condition, diagnosis, symptom, disorder
  kinds: >-
    cancer, disease, disorder, infection, medical condition, syndrome

species:
  label: ""
  corpus_types: >-
    other-livingthing
  list_labels: >-
    species, organism, animal, plant, taxon
  kinds: >-
    beetle, bird, breed of dog, frog, genus, moth, mushroom, species, weed

concept:
  label: ""
  corpus_types: >-
    other-medical MedicalProcedure AnatomicalStructure Food Drink Clothing OtherPROD Vehicle
    algorithm field task discipline musicgenre literarygenre musicalinstrument metrics theory
  list_labels: >-
    term, topic, concept, skill, keyword, material, food, part, technique, procedure, thing
  kinds: >-
    algorithm, card trick, dance step, dialect, genre, holiday, knot, language, method, religion,
    technique, term, theorem, yoga pose
