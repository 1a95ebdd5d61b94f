// A book page and a series that real React renders, hydrates and renders again.

import { useEffect, useState } from "react";
import { createRoot, hydrateRoot } from "react-dom/client";
import { renderToString } from "react-dom/server.browser";

function Rating({ book }) {
  return (
    <div>
      <a className="RatingStatistics" href="#reviews">
        <div className="RatingStatistics__rating">{book.average.toFixed(2)}</div>
        <span data-testid="ratingsCount">{book.count.toLocaleString("en")} ratings</span>
      </a>
    </div>
  );
}

function Card({ id, average, shown }) {
  return (
    <div className="BookCard">
      <a href={`/book/show/${id}`}>
        <span className="AverageRating__ratingValue">{average}</span>
        <div data-testid="ratingsCount">{shown} </div>
      </a>
    </div>
  );
}

function BookPage(first) {
  const [{ book, cards = [], generation = 0 }, setState] = useState(first);
  useEffect(() => {
    window.update = (change) => setState((state) => ({ ...state, ...change }));
  }, []);
  return (
    <main key={generation}>
      {book && <Rating book={book} />}
      {cards.map((card) => <Card key={card.id} {...card} />)}
      {book && <Rating book={book} />}
    </main>
  );
}

function SeriesList(first) {
  const [books, setBooks] = useState(first.books);
  return (
    <div className="listWithDividers">
      {books.map(({ id, average, count }) => (
        <div className="listWithDividers__item" key={id}>
          <a href={`/book/show/${id}`}>Book {id}</a>
          <div className="communityRating">{average.toFixed(2)} · {count} Ratings</div>
          <button id={`drop-${id}`} onClick={() => setBooks(books.filter((b) => b.id !== id))}>
            Remove
          </button>
        </div>
      ))}
    </div>
  );
}

window.recovered = [];
window.serverHtml = (props) => renderToString(<BookPage {...props} />);
window.hydrate = (props) =>
  hydrateRoot(document.getElementById("__next"), <BookPage {...props} />, {
    onRecoverableError: (error) => window.recovered.push(error.message),
  });
window.renderSeries = (id, books) =>
  createRoot(document.getElementById(id)).render(<SeriesList books={books} />);
