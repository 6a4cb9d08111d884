// Decisions to hide the pairs among. They use the same shop's words, and settle none of the pairs' points.
import { seeded } from './random.mjs'

const LANGUAGES = ['en', 'ru', 'es']

/** Each line gives English, Russian and Spanish. */
const SECTIONS = `Orders|Заказы|Pedidos
Invoices|Счета|Facturas
Customers|Клиенты|Clientes
Products|Товары|Productos
Returns|Возвраты|Devoluciones
Payments|Платежи|Pagos
Quotes|Предложения|Presupuestos
Suppliers|Поставщики|Proveedores
Stock|Остатки|Existencias
Warehouses|Склады|Almacenes
Deliveries|Доставки|Entregas
Discounts|Скидки|Descuentos
Prices|Цены|Precios
Sales reports|Отчёты о продажах|Informes de ventas
Reps|Менеджеры|Comerciales
Batches|Партии|Lotes
Transfers|Перемещения|Traslados
Contracts|Договоры|Contratos
Carriers|Перевозчики|Transportistas
Reservations|Резервы|Reservas
Imports|Импорт|Importaciones
Emails|Письма|Correos
Tax rates|Ставки налога|Tipos de IVA
Contacts|Контакты|Contactos
Commissions|Комиссии|Comisiones`

/** Each line gives the three languages, and each of those a topic, a question and two options. */
const TOPICS = `default order;How is the list sorted at first;Newest first;By name|сортировка списка;Как список отсортирован сначала;Сначала новые;По названию|orden inicial;Cómo se ordena la lista al abrirla;Lo más nuevo primero;Por nombre
page size;How many rows does a page show;Fifty;Two hundred|размер страницы;Сколько строк на странице;Пятьдесят;Двести|tamaño de página;Cuántas filas muestra una página;Cincuenta;Doscientas
search box;What does the search match;Any part of a word;Whole words only|поле поиска;Что находит поиск;Любую часть слова;Только целые слова|cuadro de búsqueda;Qué encuentra la búsqueda;Cualquier parte de una palabra;Solo palabras enteras
saved filters;Are filters kept between visits;Yes, for each user;No|сохранённые фильтры;Сохраняются ли фильтры между визитами;Да, у каждого свои;Нет|filtros guardados;Se guardan los filtros entre visitas;Sí, por usuario;No
internal notes;Who may edit an internal note;Only its author;All staff|внутренние заметки;Кто может править заметку;Только автор;Все сотрудники|notas internas;Quién puede editar una nota;Solo su autor;Todo el personal
attached files;How large may an attached file be;Ten megabytes;Fifty megabytes|вложенные файлы;Какого размера может быть вложение;Десять мегабайт;Пятьдесят мегабайт|archivos adjuntos;Cuánto puede pesar un adjunto;Diez megas;Cincuenta megas
change history;How long is the history of changes kept;Two years;For ever|история изменений;Сколько хранится история изменений;Два года;Всегда|historial de cambios;Cuánto se guarda el historial;Dos años;Siempre
editing at once;What happens when two people save the same record;The second is warned;The last one wins|одновременная правка;Что будет, если запись сохранят двое;Второго предупредят;Победит последний|edición simultánea;Qué pasa si dos personas guardan a la vez;Se avisa a la segunda;Gana la última
unsaved form;What happens on leaving an unsaved form;A warning is shown;A draft is kept|несохранённая форма;Что будет при уходе из формы;Появится предупреждение;Сохранится черновик|formulario sin guardar;Qué pasa al salir sin guardar;Sale un aviso;Queda un borrador
print layout;How is the list printed;Landscape;Portrait|печать списка;Как печатается список;Альбомно;Книжно|impresión;Cómo se imprime la lista;En horizontal;En vertical
phone screen;What does a phone show in place of the table;Cards;A table that scrolls|экран телефона;Что показать на телефоне вместо таблицы;Карточки;Таблицу с прокруткой|pantalla del móvil;Qué muestra el móvil en vez de la tabla;Tarjetas;Una tabla desplazable
colour labels;Who may create a label;Admins only;Anyone|цветные метки;Кто может создать метку;Только администратор;Любой|etiquetas de color;Quién puede crear una etiqueta;Solo administradores;Cualquiera
empty list;What does an empty list show;A hint and a button;Nothing|пустой список;Что показывает пустой список;Подсказку и кнопку;Ничего|lista vacía;Qué muestra una lista vacía;Una ayuda y un botón;Nada
live refresh;Does the list refresh by itself;Every minute;Only on request|автообновление;Обновляется ли список сам;Раз в минуту;Только по запросу|actualización automática;Se actualiza sola la lista;Cada minuto;Solo a petición
column choice;Can users hide columns;Yes, each for themselves;No|выбор столбцов;Можно ли скрывать столбцы;Да, каждому для себя;Нет|elección de columnas;Se pueden ocultar columnas;Sí, cada uno las suyas;No
opening a row;Where does a record open;In a side panel;On its own page|открытие записи;Где открывается запись;В боковой панели;На своей странице|abrir un registro;Dónde se abre un registro;En un panel lateral;En su propia página
long names;What happens to a name that does not fit;It wraps;It is cut short|длинные названия;Что делать с длинным названием;Переносить;Обрезать|nombres largos;Qué pasa con un nombre que no cabe;Salta de línea;Se recorta
date display;How are dates shown in the list;Day, month and year;As time ago|вид даты;Как показывать даты в списке;День, месяц и год;Сколько прошло|formato de fecha;Cómo se ven las fechas;Día, mes y año;Como tiempo transcurrido
menu counter;What does the number in the menu count;New records;All records|счётчик в меню;Что считает число в меню;Новые записи;Все записи|contador del menú;Qué cuenta el número del menú;Los registros nuevos;Todos
after saving;Where does the user land after saving;Back in the list;On the record|после сохранения;Куда попадает пользователь после сохранения;В список;В запись|tras guardar;Adónde va el usuario tras guardar;A la lista;Al registro`

const cellsOf = (table) => table.split('\n').map((line) => line.split('|'))

/** 500 decisions, one for each section and topic, in the shape of those in `memory-pairs.yaml`. */
export function otherDecisions() {
  const random = seeded('other decisions')
  return cellsOf(SECTIONS).flatMap((sections) =>
    cellsOf(TOPICS).map((topics) => {
      // Half of them are in English.
      const at = random.pick([0, 0, 1, 2])
      const [topic, question, chosen, rejected] = topics[at].split(';')
      return {
        language: LANGUAGES[at],
        summary: `${sections[at]}: ${topic}`,
        question: `${sections[at]}: ${LANGUAGES[at] === 'es' ? '¿' : ''}${question}?`,
        chosen,
        rejected,
        keywords: [...sections, ...topics.map((text) => text.split(';')[0])],
      }
    }),
  )
}
