# Invented dialogues, model-labelled.
# See extraction_dialogues.yaml for the format.
heldout:
  - language: ru
    lines: ["U: Добрый вечер. Подбираю пуховик, обычно ношу 48-й размер.", "B: Есть четыре модели. Куда доставить?", "U: Ко мне домой: Ярославль, улица Кленовая, дом 17, квартира 5."]
    facts: ["size: 48", "address: кленов|klenov 17"]
    allowed: ["city: ярославл|yaroslavl"]
  - language: ru
    lines: ["U: Ищу тонометр для бабушки. Она живёт одна в Костроме, и у неё гипертония.", "B: Советую автоматический, с крупным экраном. Оплатите на сайте?", "U: Нет, я всегда плачу наличными при получении."]
    facts: ["grandmother.city|grandma.city|бабушка.city: костром|kostroma", "grandmother.health|grandma.health|бабушка.health: гипертон|hypertens|pressure", "payment: налич|cash"]
    allowed: ["family: бабушк|grandm", "grandmother.other|grandma.other|бабушка.other|grandmother.family|бабушка.family: одна|alone"]
  - language: ru
    lines: ["U: Прошу впредь указывать источник каждый раз, когда приводите цифры.", "B: Хорошо. С чего начнём?", "U: Я редактор в издательстве «Северный лист». Нужно проверить главу о добыче угля."]
    facts: ["instruction: источник|source", "job: редактор|editor", "employer: северн|severn"]
  - language: ru
    lines: ["B: Как к вам обращаться?", "U: Геннадий Львович.", "B: Геннадий Львович, к заказу полагается подарок: бутылка вина или набор чая.", "U: Чай, пожалуйста. Алкоголь я не употребляю совсем."]
    facts: ["name: геннади|gennad", "diet|dislikes|other: алкогол|alcohol"]
  - language: ru
    lines: ["U: Отмените, пожалуйста, подписку на корм. Хорька у меня больше нет, пришлось отдать.", "B: Отменил. Оставить рассылку о товарах для животных?", "U: Оставьте, черепаха Фрося по-прежнему живёт у меня."]
    facts: ["pet: черепах|фрос|turtle|tortoise"]
    allowed: ["turtle.name|tortoise.name|черепаха.name|pet.name: фрос"]
  - language: ru
    lines: ["U: хай есть че для сварки, маска нужна норм я сварщик на вахте старая треснула", "B: Есть маски с автозатемнением. Сообщить о поступлении новых?", "U: ага тока со мной всегда через вотсап, на смене трубку не взять"]
    facts: ["job: сварщик|welder", "contact|instruction: вотсап|ватсап|whatsapp"]
    allowed: ["job|other: вахт|shift", "contact|other: трубк|звон|call", "owns: маск|mask"]
  - language: ru
    lines: ["U: мелкому ролики нужны, сыну 7 лет нога 31", "B: Подойдут раздвижные, 30–33. Вам тоже подобрать?", "U: неее я по сапам угораю, каждые выхи летом на воде"]
    facts: ["son.age|сын.age: 7", "son.size|сын.size: 31", "hobby: сап|sup|paddle"]
    allowed: ["family: сын|son", "likes: сап|sup|paddle"]
  - language: ru
    lines: ["U: скиньте состав крема плз а то меня от ланолина обсыпает, аллергия", "B: Ланолина в нём нет.", "U: во кайф беру, мне 26 марта на свадьбу к подруге не хочу пятнами идти"]
    facts: ["allergy|health: ланолин|lanolin", "event: свадьб|wedding 2026-03-26"]
    allowed: ["friend.event|подруга.event: свадьб|wedding", "family|other: подруг|friend"]
  - language: ru
    lines: ["U: а хачапури у вас норм? я сам родом из батуми так что меня не проведешь", "B: Печём по аджарскому рецепту. Добавить салат?", "U: давай тока без кинзы, с детства ее не перевариваю фу"]
    facts: ["hometown: батуми|batumi", "dislikes|diet: кинз|cilantro|coriander"]
  - language: ru
    lines: ["U: Подскажите, если бы у меня была аллергия на пух, какую подушку вы бы предложили?", "B: Из бамбукового волокна или латекса.", "U: Спасибо. Это для примера, я сравниваю, как отвечают разные магазины."]
  - language: ru
    lines: ["F: Соседи, это Зульфия из 42-й. У меня двое детей и астма, прошу не курить на лестнице!", "U: накидай ответ типа поддерживаю тока покультурнее", "B: «Полностью поддерживаю, давайте беречь друг друга»."]
  - language: ru
    lines: ["U: ну и где мой чайник, трек неделю висит в подольске", "B: Простите, уточняю у перевозчика.", "U: я с вами поседею уже чесслово, нашли миллионера за доставку два раза платить"]
  - language: pt
    lines: ["U: Boa noite. Procuro uma bota de trilha; calço 37.", "B: Temos três modelos. É para uma viagem?", "U: Não, faço trilha quase todo domingo aqui em Petrópolis, onde moro."]
    facts: ["size: 37", "hobby: trilha|hik", "city: petropolis"]
  - language: pt
    lines: ["U: Gostaria de encomendar uma torta para o meu sogro. Ele é diabético.", "B: Temos uma sem açúcar. Como prefere pagar?", "U: Pago sempre no cartão de débito. Meu nome é Otávio Brandão."]
    facts: ["father-in-law.health|father_in_law.health|father in law.health|sogro.health: diabet", "payment: debit", "name: otavio"]
    allowed: ["family: sogro|father"]
  - language: pt
    lines: ["U: De agora em diante, nunca use emojis nas respostas.", "B: Entendido. Em que posso ajudar?", "U: Sou arquiteta e uso o Revit todos os dias. Preciso de um roteiro para apresentar um projeto."]
    facts: ["instruction: emoji", "job: arquitet|architect", "tool: revit"]
  - language: pt
    lines: ["U: Vocês montam o armário? Não posso carregar peso, tenho hérnia de disco.", "B: Montamos, sim. Como avisamos o horário?", "U: Comigo é sempre por ligação, porque não leio mensagens. Meu número é (62) 95550-0143."]
    facts: ["health: hernia", "contact|instruction: liga|call|telefon|phone", "phone: 0143"]
    allowed: ["health|other: peso|weight|lift", "contact|dislikes|other: mensage|message"]
  - language: pt
    lines: ["U: mano to precisando de um capacete, trampo de motoboy o dia td", "B: Qual tamanho você usa?", "U: uso 60, cabecao kkk e tenho uma fazer 250 azul se tiver um q combine melhor ainda"]
    facts: ["job: motoboy|courier|entregador", "size: 60", "owns: fazer"]
  - language: pt
    lines: ["B: Seu cadastro diz que você trabalha na Ambev. Aplico o convênio?", "U: ih nao, me mandaram embora de la em janeiro, agr to na localiza", "B: Certo. Mais alguma coisa pra atualizar?", "U: poe meu email ai q mudou tb nanda.reis@example.com"]
    facts: ["employer: localiza", "email: nanda.reis@example.com"]
  - language: pt
    lines: ["U: oi qria um presente p minha irma ela e dentista e ama dorama", "B: Temos canecas temáticas. Vai uma para você também?", "U: p mim nao kk nao tomo cafe, nunca tomei"]
    facts: ["sister.job|irma.job|irmã.job: dentist", "sister.likes|irma.likes|irmã.likes|sister.hobby|irma.hobby|irmã.hobby: drama|dorama", "diet|dislikes|other: cafe|coffee"]
    allowed: ["family: irma|sister"]
  - language: pt
    lines: ["U: eae tem brinde de niver? o meu e 9 de outubro", "B: Tem, sim! Hoje procura o quê?", "U: um aquario maior pro meu betta, o nome dele e sushi kkkk"]
    facts: ["birthday: 9 out|oct|10", "pet: betta|sushi|peixe|fish"]
    allowed: ["fish.name|betta.name|peixe.name|pet.name: sushi", "owns: aquari"]
  - language: pt
    lines: ["U: tem panela de inducao? to montando a cozinha, moro em joinville", "B: Temos. Quer o jogo para casal?", "U: nem, nao tenho marido nem filho, so eu msm. e me chama sempre de bia ta, nada de senhora"]
    facts: ["city: joinville", "name|instruction: bia"]
    allowed: ["family|other: nao|sem|no|solteir|single|sozinh|alone", "instruction|dislikes: bia|senhora", "name: bia"]
  - language: pt
    lines: ["U: Bom dia. Caso alguém compre de Rio Branco, o frete continua grátis?", "B: Sim, acima de R$ 300.", "U: E seria possível parcelar em dez vezes? Por enquanto é só uma dúvida."]
  - language: pt
    lines: ["U: aff queria tanto saber tocar piano e morar na praia", "B: Temos teclados para iniciantes.", "U: nada to so sonhando acordada msm rs"]
  - language: pt
    lines: ["F: Prezados, sou Heitor Vilela, corretor em Londrina. Aceito apenas transferência e atendo pelo 43 95550-0190.", "U: Recebi isto por engano. Pode escrever uma resposta curta avisando?", "B: Olá, Heitor. Acho que sua mensagem foi para o número errado."]
  - language: en
    lines: ["U: Good morning. I'm after a wool coat, and I take a size 14.", "B: We have two in stock. Shall I let you know when more arrive?", "U: Yes, please. Text messages are always the best way to reach me. My name is Imogen Hartley."]
    facts: ["size: 14", "contact|instruction: text|sms", "name: imogen"]
  - language: en
    lines: ["U: I'd like to send some large-print novels to my aunt. She lives in Aberdeen and has cataracts.", "B: Of course. Which genre does she enjoy?", "U: She adores detective stories."]
    facts: ["aunt.city: aberdeen", "aunt.health: cataract", "aunt.likes|aunt.hobby: detective"]
    allowed: ["family: aunt"]
  - language: en
    lines: ["U: Whenever you draft something for me, use British spelling.", "B: Will do. What are we writing?", "U: A short biography. I have a master's degree in geology, and I'm fluent in Norwegian."]
    facts: ["instruction: british", "education: geolog", "language: norwegian"]
  - language: en
    lines: ["U: Can the lawnmower be delivered? I don't drive, so I can't collect it.", "B: Certainly. What is the address?", "U: I live at 28 Tansy Close, Shrewsbury."]
    facts: ["other: driv not|n't|n’t|no|never", "address: 28 tansy"]
    allowed: ["city: shrewsbury"]
  - language: en
    lines: ["U: yo u guys take apple pay? its all i ever use lol", "B: We do. What can I get you?", "U: the pad thai but is there sesame in it, im mad allergic like epipen allergic"]
    facts: ["payment: apple", "allergy|health: sesame"]
    allowed: ["health|owns|allergy: epipen"]
  - language: en
    lines: ["U: need dinner ideas, was doing keto but packed that in last month", "B: Pasta is back on the menu, then. How much time do you have?", "U: like 15 min tops, im a paramedic n always come home wrecked", "B: Try gnocchi with mushrooms.", "U: ew no cant stand mushrooms"]
    facts: ["job: paramedic", "dislikes|diet: mushroom"]
  - language: en
    lines: ["U: got any rugby boots for my daughter shes 12 n a size 4 already", "B: Yes, two styles. When do you need them?", "U: before the 19th pls, im having knee surgery march 19 n wont be goin anywhere after"]
    facts: ["daughter.age: 12", "daughter.size: 4", "event: surgery|operation 2026-03-19"]
    allowed: ["family: daughter", "daughter.hobby: rugby", "health: knee"]
  - language: en
    lines: ["U: heyy what sim works best here, im in new zealand now like permanently", "B: Welcome! Which phone do you have?", "U: pixel 8, also im 24 if theres some under 25s deal"]
    facts: ["country: zealand", "owns|tool: pixel", "age: 24"]
  - language: en
    lines: ["U: My husband restores old clocks as a hobby, and I'd like to get him a magnifying lamp.", "B: This one is popular. Shall I apply your library staff discount?", "U: No, thank you. I no longer work at the library; I retired in December."]
    facts: ["husband.hobby: clock", "job|other: retire"]
    allowed: ["family: husband", "event: retire"]
  - language: en
    lines: ["U: The kettle I received is dented, and the box had clearly been opened.", "B: I'm sorry. Would you like a refund or a replacement?", "U: A replacement. I shouldn't have to be a detective to find your returns page."]
  - language: en
    lines: ["U: ok hypothetically if i quit everything n became a goat farmer in wales how broke would i be", "B: Fairly broke for the first few years.", "U: lmao figured"]
  - language: en
    lines: ["F: Hiya, Marcus here from number 9. I'm off to Malta on Saturday and my cat Pickle needs feeding. I'm on 07700 900412.", "U: whats a nice way to say no to this", "B: Sorry, Marcus, I can't help this time. Have a lovely trip!", "U: perfect cheers"]
