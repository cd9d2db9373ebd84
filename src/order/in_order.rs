//! Does tasks on several threads, and delivers their products in the order of the tasks.
//!
//! One thread consumes the products, and does tasks itself while the next product is not ready. The others only help.
//! Few products exist at a time, and each is used again, so a slow consumer costs no memory.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::error::{Error, Result};
use crate::machine::lock;

/// The most products that exist at once on `threads` threads, the consumer's included.
pub(super) fn most_products(threads: usize) -> usize {
    if threads > 1 { threads + threads / 2 + 2 } else { 1 }
}

/// Tasks from the iterator `I`, and their products `P`.
pub(super) struct TaskQueue<I, P> {
    /// With the number of the next. Their own lock lets products be delivered while a task is worked out.
    tasks: Mutex<(I, u64)>,
    products: Mutex<Products<P>>,
    changed: Condvar,
    has_helpers: bool,
}

struct Products<P> {
    /// The outcomes from that of task `delivered` on. `Ok(None)` stands after the last task.
    made: VecDeque<Option<Result<Option<P>>>>,
    delivered: u64,
    /// A task can begin only with one of these.
    spare: Vec<P>,
    /// No more tasks begin.
    is_closed: bool,
    has_panicked: bool,
}

/// Runs when a thread leaves, even by a panic, so that no other waits for it.
struct OnExit<F: Fn()>(F);

impl<F: Fn()> Drop for OnExit<F> {
    fn drop(&mut self) {
        self.0();
    }
}

impl<T, I: Iterator<Item = Result<T>>, P: Default> TaskQueue<I, P> {
    pub fn new(tasks: I, threads: usize) -> Self {
        let spare = (1..most_products(threads)).map(|_| P::default()).collect();
        let products = Products { made: VecDeque::new(), delivered: 0, spare, is_closed: false, has_panicked: false };
        Self {
            tasks: Mutex::new((tasks, 0)),
            products: Mutex::new(products),
            changed: Condvar::new(),
            has_helpers: threads > 1,
        }
    }

    /// Does tasks until there are no more. `make` is given an old product to overwrite.
    pub fn help(&self, mut make: impl FnMut(T, &mut P) -> Result<()>) {
        let _exit = OnExit(|| {
            lock(&self.products).has_panicked |= thread::panicking();
            self.notify();
        });
        let mut products = lock(&self.products);
        while !products.is_closed {
            products = self.work_or_wait(products, &mut make);
        }
    }

    /// Replaces `product` with the next, and tells whether there was one. After `false` or an error there is none.
    pub fn next(&self, product: &mut P, mut make: impl FnMut(T, &mut P) -> Result<()>) -> Result<bool> {
        let mut products = lock(&self.products);
        let spent = std::mem::take(product);
        if !products.is_closed {
            products.spare.push(spent);
            self.notify();
        }
        while !products.has_panicked {
            match products.made.front_mut().and_then(Option::take) {
                Some(Ok(Some(next))) => {
                    products.made.pop_front();
                    products.delivered += 1;
                    *product = next;
                    return Ok(true);
                }
                Some(last) => {
                    products.made[0] = Some(Ok(None));
                    return last.map(|_| false);
                }
                None => products = self.work_or_wait(products, &mut make),
            }
        }
        Err(Error::defect("a thread has panicked"))
    }

    /// Makes the helpers return once they have done the task at hand.
    pub fn close(&self) {
        lock(&self.products).is_closed = true;
        self.notify();
    }

    /// It costs a call to the system, which would double the time to merge a short list.
    fn notify(&self) {
        if self.has_helpers {
            self.changed.notify_all();
        }
    }

    fn work_or_wait<'a>(
        &'a self,
        mut products: MutexGuard<'a, Products<P>>,
        make: &mut impl FnMut(T, &mut P) -> Result<()>,
    ) -> MutexGuard<'a, Products<P>> {
        let is_open = !products.is_closed;
        let Some(mut product) = products.spare.pop_if(|_| is_open) else {
            return self.changed.wait(products).unwrap_or_else(PoisonError::into_inner);
        };
        drop(products);
        let (task, number) = {
            let (tasks, count) = &mut *lock(&self.tasks);
            *count += 1;
            (tasks.next(), *count - 1)
        };
        let outcome = task.map(|task| make(task?, &mut product).map(|()| product)).transpose();

        let mut products = lock(&self.products);
        products.is_closed |= !matches!(outcome, Ok(Some(_)));
        let index = (number - products.delivered) as usize;
        if products.made.len() <= index {
            products.made.resize_with(index + 1, || None);
        }
        products.made[index] = Some(outcome);
        self.notify();
        products
    }
}

/// Calls `make` for each task on up to `threads` threads, and `consume` for each product in order on this one.
///
/// `make` is given its thread's scratch space `S`, and an old product to overwrite.
pub(crate) fn in_order<T, S: Default, P: Default + Send>(
    threads: usize,
    tasks: impl Iterator<Item = Result<T>> + Send,
    make: impl Fn(T, &mut S, &mut P) -> Result<()> + Sync,
    mut consume: impl FnMut(&mut P) -> Result<()>,
) -> Result<()> {
    let (queue, make) = (&TaskQueue::new(tasks, threads), &make);
    let maker = || {
        let mut scratch = S::default();
        move |task, product: &mut P| make(task, &mut scratch, product)
    };
    thread::scope(|scope| {
        let _exit = OnExit(|| queue.close());
        // If the system refuses a thread, the others do its share.
        (1..threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, move || queue.help(maker()))));
        let (mut product, mut make) = (P::default(), maker());
        while queue.next(&mut product, &mut make)? {
            consume(&mut product)?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn squares(threads: usize, square: impl Fn(u64) -> Result<u64> + Sync) -> (Vec<u64>, Result<()>) {
        let mut found = Vec::new();
        let make = |task, _: &mut (), product: &mut u64| square(task).map(|square| *product = square);
        let outcome = in_order(threads, (0..500).map(Ok), make, |product| {
            found.push(*product);
            Ok(())
        });
        (found, outcome)
    }

    #[test]
    fn products_arrive_in_order_up_to_the_first_failure() {
        let expected: Vec<u64> = (0..500).map(|task| task * task).collect();
        for threads in [1, 2, 7] {
            assert_eq!(squares(threads, |task| Ok(task * task)).0, expected);
            let (found, outcome) =
                squares(threads, |task| if task < 300 { Ok(task * task) } else { Err(Error::defect("no")) });
            assert_eq!(found, expected[..300]);
            assert!(outcome.is_err());
        }
    }

    #[test]
    fn a_panic_on_any_thread_reaches_the_caller() {
        for fatal in 100..108 {
            let run = || squares(4, |task| if task == fatal { panic!("on purpose") } else { Ok(task) });
            assert!(std::panic::catch_unwind(run).is_err());
        }
    }
}
