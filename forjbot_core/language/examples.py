"""Examples of two kinds of word. They train `search.things`, and are never looked up: do not add a word that failed."""

# What is asked about: goods, services, brands, places and properties.
THINGS = """
диван чайник палатку велосипеды гитара шкаф зонт ковёр принтер очки микроволновка удочка краску лампочки сыр цветы
массаж прокат страховка парковка химчистка установка экскурсии лицензия уроки склад ширина состав громкость температура
самсунг икеа тойота воронеже минск италию аэропорт кожаный деревянные беспроводной покрасить сфотографировать
sofa kettle tents guitar umbrella printer glasses oven shampoo cheese flowers massage insurance parking laundry lessons
licence width ingredients samsung ikea toyota berlin canada airport leather wireless engrave translate
sofá chaleira barraca violão impressora óculos geladeira queijo flores massagem seguro estacionamento lavanderia aulas
largura ingredientes curitiba argentina aeroporto couro madeira gravar traduzir
""".split()  # noqa: SIM905

# How it is asked: wanting, comparing, politeness, and the talk around a question.
MANNER = """
подороже недорого лучший самая выгодный побольше хороший нормальный другие любые осталось найдется имеются выйдет
обойдется посоветуйте покажите подобрать выбрать возьму глянуть стоил разница сейчас сегодня срочно примерно точно еще
вроде короче ваще щас скока плз пж ладненько спасибочки слушайте надо хотел интересно какойнить чето
cheapest better biggest good other any left have show recommend choose looking wondering difference now today roughly
really still guys gonna wanna thx plz lemme whats kinda
barato melhor maior bom outro algum sobrou tem mostra recomenda escolher procurando diferença agora hoje ainda mesmo
gente então qnd tbm vlw pfv cê tô queria
""".split()  # noqa: SIM905
