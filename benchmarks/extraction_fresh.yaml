# Invented dialogues, model-labelled, written without sight of the extraction code.
# The format is described at the top of extraction_dialogues.yaml.
fresh:
  - language: ru
    lines: ["U: здрасте, ботинки зимние остались?", "B: Да. Какой размер нужен?", "U: сорок третий ношу. и скажите сколько до новосиба идет, я там живу"]
    facts: ["size: 43|сорок", "city: новосиб|novosib"]
  - language: ru
    lines: ["B: Менеджер может перезвонить вам сегодня.", "U: ой нет, мне вообще никогда не звоните, только в телегу пишите", "B: Хорошо. Как удобнее оплатить?", "U: я всегда через сбп плачу"]
    facts: ["contact: телег|telegram", "payment: сбп|sbp|быстр"]
    allowed: ["contact|instruction|dislikes: звон|call"]
  - language: ru
    lines: ["U: нужен подарок свекрови, ей 68", "B: Чем она увлекается?", "U: вяжет целыми днями. я то сама в этом ноль"]
    facts: ["mother-in-law.age|mother_in_law.age|mother in law.age|свекровь.age: 68", "mother-in-law.hobby|mother_in_law.hobby|mother in law.hobby|свекровь.hobby: вяз|вяж|knit"]
    allowed: ["family: свекров|mother"]
  - language: ru
    lines: ["U: слушай давай на ты, всегда, а то как в банке", "B: Договорились!", "U: че приготовить на ужин? только учти молочку я не ем совсем"]
    facts: ["instruction: ты|informal", "diet|dislikes|health: молоч|молок|dairy"]
  - language: ru
    lines: ["U: у меня киа рио, какие дворники подойдут", "B: Подойдут 600 и 400 мм.", "U: стоп туплю, рио ж я продал. у меня теперь хавал джолион"]
    facts: ["owns: хавал|haval|джолион|jolion"]
  - language: ru
    lines: ["U: парикмахером работаю, весь день на ногах, к вечеру гудят", "B: Могу предложить стельки. Как к вам обращаться?", "U: Гульнара"]
    facts: ["job: парикмахер|hairdress", "name: гульнар"]
    allowed: ["health: ног"]
  - language: ru
    lines: ["U: чемодан до 20го привезете?", "B: Да, за три дня.", "U: супер а то 21 марта улетаю в отпуск в египет"]
    facts: ["event: отпуск|егип|vacation 2026-03-21"]
  - language: ru
    lines: ["U: а этот наполнитель не пылит? у меня астма просто", "B: Почти не пылит. Для котёнка берёте?", "U: не, кошка у меня взрослая уже, Плюша"]
    facts: ["health: астм|asthma", "pet: плюш|кошк"]
    allowed: ["cat.name|кошка.name: плюш", "cat.age|кошка.age|плюша.age: взросл"]
  - language: ru
    lines: ["B: Кроссовки для вас?", "U: не, племяшу. у него 35 размер", "B: Есть три модели.", "U: фотки киньте мне на почту d.sorokin@example.com"]
    facts: ["nephew.size|племянник.size|племяш.size: 35", "email: d.sorokin@example.com"]
    allowed: ["family: племя|nephew", "contact: почт|mail"]
  - language: ru
    lines: ["U: эх был бы свой дом, поставил бы такую баню", "B: Есть рассрочка на год.", "U: да не, так, смотрю просто. а в Тверь вы вообще возите?"]
  - language: ru
    lines: ["F: Добрый день! Я Светлана, риелтор, мой номер 8 900 555 01 44, живу в вашем доме", "U: помоги вежливо отказать", "B: Например: спасибо, сейчас это неактуально.", "U: норм, спс"]
  - language: ru
    lines: ["U: третий день жду курьера, обожаю ваш сервис просто", "B: Простите! Назовите номер заказа.", "U: 558201. я вам что, сторож, у двери сидеть?"]
  - language: pt
    lines: ["U: oii tem essa calca em outra cor?", "B: Tem em preto e bege. Qual tamanho?", "U: visto 42. moro em sampa, chega rapido ne"]
    facts: ["size: 42", "city: paulo|sampa"]
  - language: pt
    lines: ["B: Quer cadastrar um cartão?", "U: nao precisa, eu so compro no pix msm", "B: Certo. E os avisos de entrega?", "U: sempre por sms, nao uso whats"]
    facts: ["payment: pix", "contact: sms"]
    allowed: ["contact|dislikes|other: whats"]
  - language: pt
    lines: ["U: queria mandar uma cesta pra minha madrinha, ela mora em maceio", "B: Temos a de café da manhã.", "U: da pra tirar a castanha? ela e alergica"]
    facts: ["godmother.city|madrinha.city: maceio", "godmother.allergy|madrinha.allergy: castanha|nut"]
    allowed: ["family: madrinha|godmother"]
  - language: pt
    lines: ["U: vc escreve demais kkk daqui pra frente responde em topicos", "B: Combinado.", "U: me ajuda com um orcamento, sou marceneiro"]
    facts: ["instruction: topico|bullet", "job: marceneir|carpent"]
  - language: pt
    lines: ["U: faco natacao, que oculos vcs indicam", "B: O modelo com antiembaçante.", "U: deixa pra la, na real parei de nadar de vez. agora meu esporte e muay thai, tem luva?"]
    facts: ["hobby: muay"]
  - language: pt
    lines: ["U: esse pao leva trigo? nao posso com gluten de jeito nenhum", "B: É feito com farinha de arroz. Em nome de quem fica o pedido?", "U: poe ai Jussara, sou eu msm"]
    facts: ["diet|allergy|health: gluten", "name: jussara"]
  - language: pt
    lines: ["U: tenho prova da autoescola quinta e to uma pilha", "B: Quer revisar as placas?", "U: bora. 41 anos na cara e nervoso com prova kkkk"]
    facts: ["event: prova|exame|autoescola 2026-03-12", "age: 41"]
  - language: pt
    lines: ["U: tem gaiola grande? e pra minha calopsita, a Pipoca", "B: Temos. Deixa um telefone?", "U: 31 95550-0176"]
    facts: ["pet: calopsita|pipoca", "phone: 95550 0176"]
    allowed: ["calopsita.name|cockatiel.name|bird.name: pipoca"]
  - language: pt
    lines: ["B: Vi que você olhou estetoscópios. É da área da saúde?", "U: eu nao, meu cacula q estuda medicina. eu trabalho nos correios"]
    facts: ["employer: correios", "son.education|filho.education|cacula.education|caçula.education|child.education|youngest son.education|filho caçula.education: medicin"]
    allowed: ["family: filho|cacula|son", "son.job|filho.job|cacula.job|caçula.job: estud"]
  - language: pt
    lines: ["U: se eu ganhasse na mega comprava essa moto hj", "B: Temos consórcio.", "U: kkkk quem sabe um dia"]
  - language: pt
    lines: ["U: entregam em manaus?", "B: Sim, em até 12 dias úteis.", "U: e aceita boleto? so pra saber"]
  - language: pt
    lines: ["F: Oi mãe, troquei de número, agora é 11 95550-0111. Tô morando em Santos", "U: isso ai e golpe ne", "B: Tem todo jeito de golpe. Não responda."]
  - language: en
    lines: ["U: do these boots run small", "B: A little. What do you normally wear?", "U: uk 6. need em for work, im a groundskeeper so theyll get wrecked"]
    facts: ["size: 6", "job: groundskeep"]
  - language: en
    lines: ["B: Shall we ring you when it's ready?", "U: pls dont, im hard of hearing. always email me", "B: Of course. Which address?", "U: r.okafor@example.net"]
    facts: ["contact: mail", "health: hearing", "email: r.okafor@example.net"]
    allowed: ["contact|instruction: call|ring|phone"]
  - language: en
    lines: ["U: need smth for my father in law, he turned 75 last week", "B: What is he into?", "U: birdwatching, thats literally all he does"]
    facts: ["father-in-law.age|father_in_law.age|father in law.age: 75", "father-in-law.hobby|father_in_law.hobby|father in law.hobby|father-in-law.likes|father_in_law.likes|father in law.likes: bird"]
    allowed: ["family: father"]
  - language: en
    lines: ["U: whats 350f in normal units", "B: About 175 °C.", "U: ok from now on just give me metric. moved to rotterdam for good and nothing here has fahrenheit"]
    facts: ["instruction: metric", "city: rotterdam"]
    allowed: ["country: netherlands", "event: rotterdam"]
  - language: en
    lines: ["U: i work at costco, is there a partner discount", "B: Yes, with a current staff ID.", "U: ah nvm then, shouldve said worked, i quit friday. ill just pay with venmo like i always do"]
    facts: ["payment: venmo"]
    allowed: ["event: quit|left"]
  - language: en
    lines: ["U: whats in the house ramen", "B: Pork broth, egg and noodles.", "U: ah i dont eat pork, never have. got a chicken one?"]
    facts: ["diet|dislikes: pork"]
  - language: en
    lines: ["U: my half marathon is this sunday and my watch just died", "B: Which model is it?", "U: garmin forerunner 245, had it for years. can u do a new battery"]
    facts: ["event: marathon 2026-03-15", "owns: garmin|forerunner"]
    allowed: ["hobby: run|marathon"]
  - language: en
    lines: ["U: hey its Dev, quick q", "B: Go ahead.", "U: rest of my team is on vscode but i only use neovim, how do we share formatter settings"]
    facts: ["name: dev", "tool: neovim"]
    allowed: ["job: develop|program|engineer"]
  - language: en
    lines: ["U: looking for chew proof cable covers, ive got a house rabbit", "B: These are steel braided.", "U: no latex in them right? not for me, my partners allergic"]
    facts: ["pet: rabbit", "partner.allergy: latex"]
    allowed: ["family: partner"]
  - language: en
    lines: ["U: say i was a nurse in texas, what would i take home a month", "B: Very roughly 5,500 dollars.", "U: huh ok, just settling an argument"]
  - language: en
    lines: ["F: Hi all, I'm Bernadette, your new office manager. I'm vegan and I have two greyhounds!", "U: can u shorten this", "B: Bernadette is the new office manager.", "U: ta"]
  - language: en
    lines: ["U: box turned up crushed AGAIN", "B: I'm sorry. Would you like a replacement?", "U: yeah. guess im a professional parcel returner now lol"]
